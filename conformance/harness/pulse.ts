import { runningMs } from '../support/running-time';

const MOST_POLLS = 3;

/** The polls of one process, by which a window knows that the process has had its turn. */
export class Pulse {
  /** By what was asked, since one poll may ask several things. */
  private readonly counts = new Map<string, number>();
  private lastAt = -Infinity;

  constructor(
    private readonly intervalMs: number,
    /** False while it is down, or waits for a reply. */
    private readonly isFree: () => boolean,
  ) {}

  beat(question = ''): void {
    this.counts.set(question, (this.counts.get(question) ?? 0) + 1);
    this.lastAt = runningMs();
  }

  /**
   * Makes a test of whether it has polled as often as it would in that time on an idle machine. One that has been
   * silent for several periods is not waiting for the machine: it listens, backs off, or has stopped.
   */
  owes(durationMs: number): () => boolean {
    const due = Math.min(MOST_POLLS, Math.floor(durationMs / this.intervalMs));
    const before = new Map(this.counts);
    const polls = (): number =>
      Math.max(0, ...Array.from(this.counts, ([question, count]) => count - (before.get(question) ?? 0)));
    return () => polls() < due && this.isFree() && runningMs() - this.lastAt < 2 * this.intervalMs + 1_000;
  }
}
