import { isGrave, type Finding, type QuietWindow, type Sweep, type TimelineEntry } from '../../reports/model';
import { checkHistory, type Totals, type Violation } from '../history/check-history';
import { describeEntries, findingOf, storyOf } from '../history/describe';
import { EvidenceLog } from '../history/evidence-log';
import { CleanUps } from '../support/clean-ups';
import { Mismatch, NotRun } from '../support/errors';
import { runningMs } from '../support/running-time';
import { eventually, resolvesWithin } from '../support/waiting';
import type { Recoverable } from './aftermath';
import { FaultLedger } from './fault-ledger';
import type { Pulse } from './pulse';

export const MOST_ATTEMPTS = 3;
/** For what a subject does with the result of its poll. */
const AFTER_POLL_MS = 100;
/** A hold may outlast a claim when its window is stretched by this. */
const STRETCH_MS = 400;
const LONGEST_STRETCH_MS = 20_000;

/** The machine got in the way. The runner starts the check afresh, and the last such error stands. */
export class TryAgain extends NotRun {}

/** Ends a scenario in which the judge has found harm. The findings are the scope's, whatever becomes of this error. */
export class Harmed extends Mismatch {}

/** One attempt at one check: its evidence, its faults and windows, and what must be undone after it. */
export class Scope {
  readonly log: EvidenceLog;
  readonly faults: FaultLedger;
  readonly root: Scope;
  readonly branches: Scope[] = [];
  readonly windows: QuietWindow[];
  /** All that stands against the subject beside what its check throws. The runner adds the judge's findings. */
  readonly objections: Finding[];
  readonly pulses = new Set<Pulse>();
  /** How the aftermath deals with the subject that the log is about. */
  subject?: Recoverable;
  /** Says in each of the judge's findings what the scenario was doing. */
  annotate = (finding: Finding): Finding => finding;
  /** What the machine may have caused. Unless harm stands, the check starts afresh. */
  doubts: string[] = [];
  /** A branch whose doubts were settled by playing its part again in another. */
  dismissed = false;
  /** A branch whose findings another one tells better. They do not count. */
  superseded = false;
  closed = false;
  /** The output of this scope's own subject. */
  logTail?: string;
  // These are read from the root.
  /** What the subject depends on has failed, so nothing that the attempt saw counts. */
  spoiled?: Error;
  sweep?: Sweep;
  /** The worst schedule that failed, in words, and its branch. */
  story?: string[];
  featured?: Scope;
  /** Further words for the Rerun line, such as `--seed` and its number. */
  rerunWith: string[] = [];
  private violations: Violation[] = [];
  private readonly cleanUps = new CleanUps();
  /** Registers a step for the end of the attempt. The latest runs first, and none is skipped. */
  readonly defer = this.cleanUps.defer;

  /** `attempt` counts from 1. */
  constructor(
    readonly attempt = 1,
    parent?: Scope,
  ) {
    this.root = parent?.root ?? this;
    this.log = new EvidenceLog(parent?.log.startedAt, attempt < MOST_ATTEMPTS);
    this.faults = new FaultLedger(this.log, parent?.faults.faults);
    this.windows = parent?.windows ?? [];
    this.objections = parent?.objections ?? [];
  }

  /** A part of the same check with a log of its own, for another database or subject. It closes with this one, at the latest. */
  branch(): Scope {
    const branch = new Scope(this.attempt, this);
    this.root.branches.push(branch);
    this.defer(() => branch.close());
    return branch;
  }

  /** The judge's findings on this log, as of the latest review. */
  get findings(): Finding[] {
    return this.violations.map((violation) => this.annotate(findingOf(violation, this.log.terms)));
  }

  /** Of this scope and its branches, the one with the most to tell. */
  get telling(): Scope {
    if (this.featured) return this.featured;
    const all = [this, ...this.branches].filter(({ superseded }) => !superseded);
    const harmed = (grave: boolean) =>
      all.find(({ violations }) => violations.some(({ example }) => isGrave(example.harm) === grave));
    return (
      harmed(true) ??
      harmed(false) ??
      all.find(({ log }) => log.entries.some(({ type }) => type !== 'stall')) ??
      this
    );
  }

  /** The output that a report quotes. Beside the story of one schedule, that of the others would mislead. */
  get quotedLog(): string {
    return (this.featured ? [this.featured] : [this, ...this.branches])
      .map(({ logTail }) => logTail)
      .join('');
  }

  get timeline(): TimelineEntry[] {
    const { log, violations } = this.telling;
    return describeEntries(log.entries, storyOf(log.entries, violations), log.terms);
  }

  /** Puts a step on the timeline. The judge does not read it. */
  record(lane: string, kind: TimelineEntry['kind'], text: string): void {
    this.log.record({ type: 'note', lane, kind, text });
  }

  /** For what the check goes on after. With no harm, it is a hardening demand, even inside a required check. */
  object(...findings: Finding[]): void {
    this.objections.push(
      ...findings.map((one): Finding => (one.harm ? one : { ...one, level: 'hardening' })),
    );
  }

  /** Puts the whole log to the judge. What an earlier review found stands, unless this one says more of the same kind. */
  review(): Totals {
    const { violations, doubts, totals } = checkHistory(this.log.entries, this.log.terms);
    const isNews = ({ kind, example }: Violation): boolean =>
      !violations.some((one) => one.kind === kind && (isGrave(one.example.harm) || !isGrave(example.harm)));
    this.violations = [...violations, ...this.violations.filter(isNews)];
    this.doubts.push(...doubts.map(({ example }) => `expected ${example.expected}; ${example.observed}`));
    return totals;
  }

  /** Reviews, and ends the scenario where going on makes no sense. A duplicate does not, since worse may follow. */
  judge(): Totals {
    const totals = this.review();
    const [first, ...rest] = this.findings.filter(({ harm }) => harm !== 'duplicated');
    if (first) throw new Harmed(first, ...rest);
    if (!this.log.flooded) return totals;
    const observed = `a flood, cut off after ${this.log.entries.length} entries`;
    throw new Mismatch({ harm: 'wasteful', expected: 'a bounded number of sends', observed });
  }

  /**
   * Gives the subject its chance to do what it must not: that long, and until each of its processes has been seen to
   * poll. `what` completes "watched … for". The window closes early once `sooner` holds or resolves, and tells whether it did.
   */
  async watch(
    what: string,
    durationMs: number,
    sooner: (() => boolean | Promise<boolean>) | Promise<unknown> = new Promise(() => undefined),
  ): Promise<boolean> {
    const [startedAt, since] = [runningMs(), this.log.position];
    const elapsedMs = (): number => Math.round(runningMs() - startedAt);
    const debts = Array.from(this.pulses, (pulse) => pulse.owes(durationMs));
    const wait = (ms: number): Promise<boolean> =>
      typeof sooner === 'function' ? eventually(sooner, ms) : resolvesWithin(ms, sooner);
    let [early, owed] = [await wait(durationMs), false];
    while (!early && elapsedMs() < durationMs + LONGEST_STRETCH_MS && debts.some((owes) => owes()))
      [early, owed] = [await wait(AFTER_POLL_MS / 4), true];
    if (owed && !early) early = await wait(AFTER_POLL_MS);
    const ms = early || owed ? elapsedMs() : Math.round(durationMs);
    if (ms > durationMs + STRETCH_MS) this.log.stall(`the subject took ${ms} ms to poll`, since);
    const known = this.windows.find((window) => window.what === what);
    if (known) known.ms += ms;
    else this.windows.push({ what, ms });
    return early;
  }

  close(): Promise<void> {
    this.closed = true;
    return this.cleanUps.run();
  }
}
