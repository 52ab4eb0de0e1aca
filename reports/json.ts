import { Ajv } from 'ajv';
import schema from '../schemas/report.schema.json';
import type { RunReport } from './model';
import { plainCopy } from './plain-text';

const ajv = new Ajv({ validateSchema: false });

/** Throws for a report that breaks the published schema. */
export function reportJson(raw: RunReport): string {
  const report = plainCopy(raw);
  if (!ajv.validate(schema, report))
    throw new Error(
      `report.json would break its schema: ${ajv.errorsText(ajv.errors, { dataVar: 'report' })}`,
    );
  return `${JSON.stringify(report, null, 2)}\n`;
}
