import { mkdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import schema from '../../../schemas/schedule.schema.json';
import type { Schedule } from './schedule';

export const SEARCHING_CHECKS: readonly string[] = schema.properties.check.enum;
export const SCHEDULE_FORMAT = 'outbox-conformance/schedule';
export const SCHEDULE_VERSION = 1;

export interface SavedSchedule extends Schedule {
  /** The id of the check that plays it. */
  readonly check: string;
  /** It opens the key of each finding, as in the run that found it. */
  readonly name?: string;
}

/** Returns the file. It overwrites none, since a team may keep one as a test, and saves no schedule twice. */
export async function saveSchedule(folder: string, stem: string, saved: SavedSchedule): Promise<string> {
  const text = `${JSON.stringify({ format: SCHEDULE_FORMAT, formatVersion: SCHEDULE_VERSION, ...saved }, null, 2)}\n`;
  await mkdir(folder, { recursive: true });
  for (let number = 1; ; number++) {
    const file = path.join(folder, `${stem}-${number}.json`);
    try {
      await writeFile(file, text, { flag: 'wx' });
      return file;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
      if ((await readFile(file, 'utf8').catch(() => '')) === text) return file;
    }
  }
}
