import type { Finding, QuietWindow, Sweep } from '../../reports/model';
import { CleanUps } from '../support/clean-ups';
import { NotRun } from '../support/errors';
import { eventually, resolvesWithin } from '../support/waiting';
import { FaultLedger } from './fault-ledger';
import { Journal } from './journal';

const MOST_ATTEMPTS = 3;

/** The machine got in the way. The runner starts the check afresh, and the last such error stands. */
export class TryAgain extends NotRun {}

/** One attempt at one check: its journal, its faults and windows, and what must be undone after it. */
export class Scope extends Journal {
  readonly faults = new FaultLedger();
  readonly windows: QuietWindow[] = [];
  /** Breaches of hardening demands, which warn under `r0` even inside a required check. */
  readonly objections: Finding[] = [];
  sweep?: Sweep;
  private readonly cleanUps = new CleanUps();
  /** Registers a step for the end of the attempt. The latest runs first, and none is skipped. */
  readonly defer = this.cleanUps.defer;

  /** `attempt` counts from 1. */
  constructor(readonly attempt = 1) {
    super();
  }

  get isLastAttempt(): boolean {
    return this.attempt >= MOST_ATTEMPTS;
  }

  object(...findings: Finding[]): void {
    this.objections.push(...findings.map((finding): Finding => ({ ...finding, level: 'hardening' })));
  }

  /**
   * Gives the subject time to do what it must not, where no barrier marks the moment when it has not.
   * `what` completes "watched … for". The window closes early once `sooner` holds or resolves, and tells whether it did.
   */
  async watch(
    what: string,
    durationMs: number,
    sooner: (() => boolean | Promise<boolean>) | Promise<unknown> = new Promise(() => undefined),
  ): Promise<boolean> {
    const startedAt = performance.now();
    const early = await (typeof sooner === 'function'
      ? eventually(sooner, durationMs)
      : resolvesWithin(durationMs, sooner));
    const ms = Math.round(early ? performance.now() - startedAt : durationMs);
    const known = this.windows.find((window) => window.what === what);
    if (known) known.ms += ms;
    else this.windows.push({ what, ms });
    return early;
  }

  close(): Promise<void> {
    return this.cleanUps.run();
  }
}
