import { setTimeout as sleep } from 'node:timers/promises';
import { NotRun } from '../../../harness/check';

/** The relay's time, in epoch milliseconds. */
export interface Clock {
  readonly kind: 'injected' | 'real';
  /** Three lengths, far enough apart that a relay which confuses two of them shows it. */
  readonly durations: Readonly<Record<'briefMs' | 'retryMs' | 'leaseMs', number>>;
  /** How far the relay's reading may be from `now()`. */
  readonly toleranceMs: number;
  now(): number;
  /** The time for the next pass. */
  tick(): number;
  /** Keeps later passes after rows that the database stamped just now. */
  noteAppend?(): void;
  /** Moves safely beyond `time`. */
  goPast(time: number): Promise<void> | void;
  /** Moves as near to `time` as is safely before it. */
  approach(time: number): Promise<void> | void;
}

const BOUNDARY_MARGIN_MS = 1_500;

export class InjectedClock implements Clock {
  readonly kind = 'injected';
  readonly durations = { briefMs: 7_000, retryMs: 20_000, leaseMs: 90_000 };
  readonly toleranceMs = 0;
  private time = Date.now();

  constructor(private readonly databaseSkewMs: number) {}

  now(): number {
    return this.time;
  }

  tick(): number {
    return ++this.time;
  }

  noteAppend(): void {
    this.advanceTo(Date.now() + this.databaseSkewMs + BOUNDARY_MARGIN_MS);
  }

  goPast(time: number): void {
    this.advanceTo(time + BOUNDARY_MARGIN_MS);
  }

  approach(time: number): void {
    this.advanceTo(time - BOUNDARY_MARGIN_MS);
  }

  private advanceTo(time: number): void {
    this.time = Math.max(this.time, Math.ceil(time));
  }
}

const LONGEST_WAIT_MS = 60_000;
const ROUNDING_MS = 10;
const APPROACH_SHARE = 0.65;

export function realClock(databaseSkewMs: number, scale: number): Clock {
  const toleranceMs = databaseSkewMs + ROUNDING_MS;
  return {
    kind: 'real',
    durations: { briefMs: 150 * scale, retryMs: 400 * scale, leaseMs: 1_200 * scale },
    toleranceMs,
    now: () => Date.now(),
    tick: () => Date.now() + 1,
    goPast: (time) => wait(time + toleranceMs + ROUNDING_MS - Date.now()),
    approach: (time) => wait((time - toleranceMs - Date.now()) * APPROACH_SHARE),
  };
}

async function wait(ms: number): Promise<void> {
  if (ms > LONGEST_WAIT_MS) {
    throw new NotRun(
      `The relay asks for a wait of ${Math.round(ms / 1000)} s, and the suite waits at most ` +
        `${LONGEST_WAIT_MS / 1000} s on a real clock. Use an injected clock, or a shorter backoff in the driver.`,
    );
  }
  if (ms > 0) await sleep(ms);
}
