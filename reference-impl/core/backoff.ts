/** The delay in milliseconds after the n-th attempt has failed. */
export type Backoff = (attemptCount: number) => number;

/** Turns a nominal delay into the one that is used. */
export type Jitter = (delayMs: number) => number;

export interface BackoffSettings {
  readonly retryDelayMs: number;
  readonly maxRetryDelayMs: number;
  readonly jitter: Jitter;
}

/** Adds up to a fifth, so that rows that failed together do not all come back together. */
export const randomJitter: Jitter = (delayMs) => delayMs * (1 + Math.random() / 5);

export const noJitter: Jitter = (delayMs) => delayMs;

/** Doubles from the first delay up to the cap. Jitter applies last, so capped delays spread too. */
export function exponentialBackoff({ retryDelayMs, maxRetryDelayMs, jitter }: BackoffSettings): Backoff {
  return (attemptCount) => {
    const doublings = Math.min(attemptCount - 1, 64);
    return Math.ceil(jitter(Math.min(retryDelayMs * 2 ** doublings, maxRetryDelayMs)));
  };
}
