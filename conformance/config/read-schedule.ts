import schema from '../../schemas/schedule.schema.json';
import { SCHEDULE_FORMAT, SCHEDULE_VERSION, type SavedSchedule } from '../harness/sweep/schedule-file';
import { SetupError } from '../support/errors';
import { readJsonFile } from './json-file';
import { demandSchema } from './schema-errors';

export function readSchedule(file: string): SavedSchedule {
  const value = readJsonFile(file);
  const { format, formatVersion } = Object(value) as Record<string, unknown>;
  if (format !== SCHEDULE_FORMAT)
    throw new SetupError(`${file} is no schedule. Give --schedule a file that a Rerun line names.`);
  if (typeof formatVersion === 'number' && formatVersion > SCHEDULE_VERSION)
    throw new SetupError(
      `${file} is a schedule of version ${formatVersion}. Upgrade outbox-conformance to play it.`,
    );
  demandSchema(schema, value, file);
  const { check, name, journey, instances, steps } = value as SavedSchedule;
  return { check, name, journey, instances, steps };
}
