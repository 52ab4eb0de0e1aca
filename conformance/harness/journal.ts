import type { TimelineEntry } from '../../reports/model';

/** What happened during one check, kept for its report. */
export class Journal {
  readonly timeline: TimelineEntry[] = [];
  /** The end of the subject's output. The runner keeps it when the check does not pass. */
  logTail?: string;
  /** Further words for the Rerun line, such as `--seed` and its number. */
  rerunWith: string[] = [];
  private readonly startedAt = performance.now();

  record(lane: string, kind: TimelineEntry['kind'], text: string): void {
    this.timeline.push({ atMs: Math.round(performance.now() - this.startedAt), lane, kind, text });
  }
}
