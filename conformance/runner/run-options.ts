import type { Profile, Shard } from '../../reports/model';
import type { RunListener } from '../../reports/run-listener';
import type { Baseline } from './baseline';
import type { Suite } from '../harness/suite';

export const DEFAULT_OUT = 'reports/outbox-conformance';

export interface RunOptions {
  /** Paths in the config are relative to this folder, and commands run in it. */
  directory: string;
  /** Names the config in errors and in rerun commands. */
  configFile?: string;
  /** Globs over check ids. Every check runs by default. */
  only?: readonly string[];
  profile?: Profile;
  seed?: number;
  /** The one cell of a sweep to try, as a failure's Rerun line names it. */
  point?: string;
  /** A file with the one schedule to play, as a failure's Rerun line names it. */
  schedule?: string;
  /** For how many milliseconds each sweep goes on searching. */
  explore?: number;
  /** Runs one part of the selected checks. The command `merge` gives the verdict on all parts. */
  shard?: Shard;
  bail?: boolean;
  /** An upper limit on checks at once. */
  concurrency?: number;
  /** Once aborted, no check starts, and those under way count as not run. */
  signal?: AbortSignal;
  listener?: RunListener;
  allowIncomplete?: boolean;
  updateBaseline?: boolean;
  /** Used in place of the baseline file. */
  baseline?: Baseline;
  /** Where checks may leave evidence, such as a history. */
  outDirectory?: string;
  /** Replaces the built-in suites. */
  suites?: readonly Suite[];
}
