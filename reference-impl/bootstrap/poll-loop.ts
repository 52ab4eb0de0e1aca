import { contain } from '../core/contain';
import type { Outcome } from '../core/deliver';
import type { OutboxRelay } from '../core/relay';
import { pause } from './pause';

export type OutcomeCounts = Readonly<Record<Outcome, number>>;

/** For metrics. A listener that throws, rejects or hangs does not affect the loop. */
export interface PollListener {
  /** After every pass, also an empty one or one that threw. */
  onPass?(counts: OutcomeCounts): unknown;
  onError?(error: unknown): unknown;
}

export interface PollLoop {
  /** Resolves once open sends have settled and been marked. Only then may the pool and broker close. */
  stop(): Promise<void>;
}

/** After errors in a row, the pause doubles until it is this many poll intervals. */
const LONGEST_PAUSE = 32;

export function startPollLoop(
  relay: OutboxRelay,
  pollIntervalMs: number,
  listener: PollListener = {},
): PollLoop {
  const stopping = new AbortController();
  const { signal } = stopping;
  let errorsInARow = 0;

  /** Runs a pass and returns how many poll intervals to pause. */
  async function poll(): Promise<number> {
    const counts = { PUBLISHED: 0, FAILED: 0, DEAD: 0 };
    try {
      await relay.runOnce({ signal, onOutcome: ({ outcome }) => counts[outcome]++ });
      errorsInARow = 0;
      // A published event may have unblocked the next of its aggregate, even in a batch that was not full.
      return counts.PUBLISHED > 0 ? 0 : 1;
    } catch (error) {
      void contain(() => listener.onError?.(error));
      return Math.min(2 ** errorsInARow++, LONGEST_PAUSE);
    } finally {
      void contain(() => listener.onPass?.(counts));
    }
  }

  async function run(): Promise<void> {
    while (!signal.aborted) {
      const intervals = await poll();
      if (intervals > 0) await pause(intervals * pollIntervalMs, signal);
    }
  }

  const running = run();
  return {
    stop() {
      stopping.abort();
      return running;
    },
  };
}
