import type { Profile } from '../../reports/model';
import type { Config } from '../config/define-config';
import { object, text, whole } from '../harness/schema-parts';

export interface JestOptions {
  /** A config file, its folder, or the config itself. By default, the file in `directory`. */
  config?: string | Config;
  /** What `config` and `out` are relative to. By default, the folder that Jest runs in. */
  directory?: string;
  /** Globs over check ids, as for `--only`. */
  only?: string | readonly string[];
  profile?: Profile;
  seed?: number;
  /** A folder for the reports. Without it, none are written. */
  out?: string;
  /** Jest's limit for each test. Checks have time limits of their own, so the default is 30 minutes. */
  timeoutMs?: number;
}

export const JEST_OPTIONS_SCHEMA = object({
  config: { type: ['string', 'object'] },
  directory: text,
  only: { type: ['string', 'array'], items: text },
  profile: { enum: ['r0', 'strict'] },
  seed: whole(0, 2 ** 32 - 1),
  out: text,
  timeoutMs: { type: 'integer', minimum: 1 },
});

/** What the host says, before anything starts, of the options that it was given. */
export type Listing = { ids: string[] } | { problem: string };

/** What the host says of a check, or of the run's end. */
export interface Answer {
  /** Fails the test. */
  failure?: string;
  /** Printed beside a test that passes. */
  notice?: string;
}
