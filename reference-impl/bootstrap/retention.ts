import type { Pool } from 'pg';
import { contain } from '../core/contain';
import { pruneStep } from '../postgres/prune-step';
import { pause } from './pause';

/** A walk reads the whole table, so there are only this many in the life of a row. */
const WALKS = 10;
const SHORTEST_PAUSE_MS = 1000;
const PAUSE_AFTER_ERROR_MS = 60_000;

/** One walk over the table. It rests as long as each step took, which leaves the database to the relay. */
export async function prune(pool: Pool, before: Date, signal: AbortSignal): Promise<number> {
  let total = 0;
  for (let after: string | null = ''; after !== null && !signal.aborted;) {
    const began = performance.now();
    const { deleted, last } = await pruneStep(pool, after, before);
    total += deleted;
    after = last;
    if (last !== null) await pause(performance.now() - began, signal);
  }
  return total;
}

/** Walks at once, and again until the signal is aborted. Never rejects. */
export async function pruneRegularly(
  walk: () => Promise<unknown>,
  retentionMs: number,
  signal: AbortSignal,
  onError: (error: unknown) => unknown,
): Promise<void> {
  while (!signal.aborted) {
    let pauseMs = Math.max(retentionMs / WALKS, SHORTEST_PAUSE_MS);
    try {
      await walk();
    } catch (error) {
      void contain(() => onError(error));
      pauseMs = Math.min(pauseMs, PAUSE_AFTER_ERROR_MS);
    }
    await pause(pauseMs, signal);
  }
}
