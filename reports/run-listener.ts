import type { CheckResult, SubjectInfo } from './model';

/** Progress of a run. Checks end in catalogue order, and one that never started still ends. */
export interface RunListener {
  planned?(ids: readonly string[]): void;
  subjectStarted?(subject: SubjectInfo): void;
  checkStarted?(id: string): void;
  checkEnded?(result: CheckResult): void;
  baselineUpdated?(file: string, changes: readonly string[]): void;
}
