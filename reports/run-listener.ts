import type { CheckResult, Claim, SubjectInfo } from './model';

/** Progress of a run. Checks end in catalogue order, and one that never started still ends. */
export interface RunListener {
  /** Each selected check, as it stands before it runs. */
  planned?(checks: readonly CheckResult[]): void;
  subjectStarted?(subject: SubjectInfo): void;
  checkStarted?(id: string): void;
  checkEnded?(result: CheckResult): void;
  /** In place of `checkEnded`, for a check that turned out not to apply. */
  checkLeftOut?(claim: Claim): void;
  baselineUpdated?(file: string, changes: readonly string[]): void;
}
