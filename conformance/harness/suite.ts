import type { SchemaObject } from 'ajv';
import type { Certificate, CheckResult, Claim, Finding, SubjectInfo } from '../../reports/model';
import type { Services } from '../services/service';
import type { Project } from '../support/project';
import type { Check, CheckDescription } from './check';
import type { Scope } from './scope';
import type { SavedSchedule } from './sweep/schedule-file';

export type { Project };

/** One top-level key of the config, and the checks that it brings. */
export interface Suite<Config = unknown, Notes = unknown> {
  readonly key: string;
  readonly title: string;
  /** The JSON Schema of the value under `key`. */
  readonly configSchema: SchemaObject;
  readonly catalogue: readonly CheckDescription[];
  /** Where subjects have a `reportedId`: whether one of any name would report this check as `id`. */
  isReportedAs?(checkId: string, id: string): boolean;
  /** Starts nothing. Throws `SetupError` for a config that the schema cannot refuse. `whole` has the other keys too. */
  subjects(config: Config, project: Project, whole?: Readonly<Record<string, unknown>>): Subject[];
  /** How long a check usually takes, for one that gives no `seconds`. It balances the parts of a run. One by default. */
  readonly seconds?: number;
  /**
   * What follows from all the results of a subject that left `notes`. `leftOut` were so by what the run found.
   * `merge` calls it too, with no config and no subject, so it may use nothing but its arguments.
   */
  conclude?(results: readonly CheckResult[], leftOut: readonly Claim[], notes: Notes): Conclusion;
}

export interface RunContext {
  readonly services: Services;
  readonly seed: number;
  /** The one cell of a sweep to try, as in `retry/3/kill`. */
  readonly point?: string;
  /** The one schedule to play. */
  readonly schedule?: SavedSchedule;
  /** For how long each sweep goes on searching. */
  readonly exploreMs?: number;
  /** Whether these findings would fail that check, under the profile and the baseline. Only then may it stop looking. */
  fails(id: string, findings: readonly Finding[]): boolean;
  /** The command that repeats a check of this run. */
  rerun(id: string, more: readonly string[]): string;
  /** Where the reports go. */
  readonly outDirectory: string;
  /** Aborted on Ctrl-C. A long check should then stop and clean up; its result is ignored. */
  readonly signal?: AbortSignal;
}

export interface Subject<Context = unknown> {
  readonly kind: string;
  readonly name: string;
  readonly checks: readonly Check<Context>[];
  /** The id in reports, where several subjects share a check. `--only` matches either id. */
  reportedId?(checkId: string): string;
  /** What checks' needs are held against before anything starts. */
  readonly facts?: unknown;
  /**
   * Called only when a check is selected. `NotRun` marks the selected checks as not run;
   * `SetupError` does the same and leaves the run without a verdict.
   */
  open(run: RunContext, selected: readonly Check<Context>[]): Promise<Session<Context>>;
  /**
   * Called for every subject with a selected check, even when it did not open. A part of a run sees only some
   * results, so what depends on them belongs in the suite's `conclude`. `notes` are JSON for it, with no secret.
   */
  conclude?(): { unsupportedClaims?: Claim[]; notes?: object };
}

export interface Session<Context> {
  readonly details: SubjectInfo['details'];
  /** How many checks may run at once. One by default. */
  readonly concurrency?: number;
  /** What checks' needs are held against, where only the running subject can tell. */
  readonly facts?: unknown;

  /** Prepares a fresh context and runs the check in it. The runner closes the scope. */
  run(check: Check<Context>, scope: Scope): ReturnType<Check<Context>['run']>;
  close(): Promise<void>;
}

export interface Conclusion {
  certificate?: Certificate;
  unsupportedClaims?: Claim[];
}
