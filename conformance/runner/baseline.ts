import { existsSync } from 'node:fs';
import { access, constants, mkdir, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { lock } from 'proper-lockfile';
import type { Harm } from '../../reports/model';
import type { CommonConfig } from '../config/config-schema';
import { readJsonFile } from '../config/json-file';
import { demandSchema } from '../config/schema-errors';
import schema from '../../schemas/baseline.schema.json';
import { errorMessage } from '../support/error-message';
import { SetupError } from '../harness/check';
import type { Project } from '../harness/suite';

export interface Pin {
  value: string;
  reason: string;
}

export interface Waiver {
  check: string;
  /** A finding's key. Without it, the whole check is waived. */
  finding?: string;
  /** How many findings with that key are waived. One by default. */
  count?: number;
  /** The grave harms that it waives. Without it, any. */
  harms?: Harm[];
  reason: string;
}

export interface Baseline {
  $schema?: string;
  formatVersion: 1;
  traits?: Record<string, Pin>;
  waived?: Waiver[];
  /** By subject: the checks that are left out, with why. `among` are the checks seen so far, until that is all. */
  leftOut?: Record<string, { checks: Record<string, string>; among?: string[] }>;
}

/** How a reason begins that no person wrote. */
export const UNREVIEWED = 'Recorded by --update-baseline';

export const waiverName = ({ check, finding }: Waiver): string =>
  finding === undefined ? check : `${check} (${finding})`;

/** A file that the config names must exist, since a mistyped path would drop its pins in silence. */
export function baselineFile({ baseline }: CommonConfig, project: Project, creating = false): string {
  const file = path.resolve(project.directory, baseline ?? 'outbox-conformance.baseline.json');
  if (baseline === undefined || creating || existsSync(file)) return file;
  throw new SetupError(
    `${project.configFile}: baseline names ${file}, which does not exist. --update-baseline creates it.`,
  );
}

/** Comments are refused, because `--update-baseline` would lose them. */
export function readBaseline(file: string): Baseline {
  if (!existsSync(file)) return { formatVersion: 1 };
  const value = readJsonFile(file, { comments: false });
  demandSchema(schema, value, file);
  const baseline = value as Baseline;
  const twice = baseline.waived?.map(waiverName).find((name, at, names) => names.indexOf(name) < at);
  if (twice) throw new SetupError(`${file}: waived lists ${twice} twice. Keep one entry.`);
  return baseline;
}

/** Not `write-file-atomic`, which takes a write that a full disk cut short for a whole one. */
async function replace(file: string, text: string): Promise<void> {
  const [target, mode] = existsSync(file) ? [await realpath(file), (await stat(file)).mode] : [file];
  const draft = `${target}.${process.pid}.new`;
  try {
    await writeFile(draft, text, { mode, flush: true });
    await rename(draft, target);
  } finally {
    await rm(draft, { force: true });
  }
}

/**
 * Rewrites the file from what it holds now, under a lock: another run, or a person, may have changed it
 * since this run began.
 */
export async function changeBaseline<Update extends { baseline: Baseline }>(
  file: string,
  change: (current: Baseline) => Update,
): Promise<Update> {
  let release: (() => Promise<void>) | undefined;
  try {
    await mkdir(path.dirname(file), { recursive: true });
    // The lock would try again for half a minute.
    await access(path.dirname(file), constants.W_OK);
    const retries = { retries: 300, factor: 1, minTimeout: 100 };
    release = await lock(file, { realpath: existsSync(file), retries });
    const update = change(readBaseline(file));
    await replace(file, `${JSON.stringify(update.baseline, null, 2)}\n`);
    return update;
  } catch (error) {
    throw new SetupError(`${file} could not be written: ${errorMessage(error)}`);
  } finally {
    await release?.();
  }
}
