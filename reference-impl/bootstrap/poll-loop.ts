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
): PollLoop & { readonly wake: () => void } {
  const stopping = new AbortController();
  const { signal } = stopping;
  let errorsInARow = 0;
  let woken = new AbortController();

  /** Runs a pass and returns how many poll intervals to pause. */
  async function poll(glance: boolean): Promise<number> {
    const counts = { PUBLISHED: 0, FAILED: 0, DEAD: 0 };
    try {
      await relay.runOnce({ signal, inRuns: true, glance, onOutcome: ({ outcome }) => counts[outcome]++ });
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
    let pollAt = 0;
    while (!signal.aborted) {
      const glance = woken.signal.aborted && performance.now() < pollAt;
      // Before the pass, since its claim may miss a commit that comes while it runs.
      woken = new AbortController();
      const intervals = await poll(glance);
      // An empty glance does not put off the poll, which alone finds retries.
      const goesOn = glance && intervals > 0 && errorsInARow === 0;
      const pauseMs = goesOn ? pollAt - performance.now() : intervals * pollIntervalMs;
      pollAt = performance.now() + pauseMs;
      // Writers must not hasten the retries on a store that is failing.
      if (pauseMs > 0) await pause(pauseMs, errorsInARow > 0 ? signal : woken.signal);
    }
  }

  const running = run();
  return {
    wake: () => woken.abort(),
    stop() {
      stopping.abort();
      woken.abort();
      return running;
    },
  };
}
