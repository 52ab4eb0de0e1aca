import { Ajv } from 'ajv';
import schema from '../schemas/report.schema.json';
import type { RunReport } from './model';
import { plainCopy } from './plain-text';

const ajv = new Ajv({ validateSchema: false });

/** How a value breaks the published schema, if it does. */
export function reportFault(value: unknown): string | undefined {
  return ajv.validate(schema, value) ? undefined : ajv.errorsText(ajv.errors, { dataVar: 'report' });
}

/** Throws for a report that breaks the published schema. */
export function reportJson(raw: RunReport): string {
  const report = plainCopy(raw);
  const fault = reportFault(report);
  if (fault) throw new Error(`report.json would break its schema: ${fault}`);
  return `${JSON.stringify(report, null, 2)}\n`;
}
