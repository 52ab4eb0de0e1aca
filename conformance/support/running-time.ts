import { availableParallelism, loadavg } from 'node:os';

const TICK_MS = 25;
/** A timer that is later than this was not merely queued behind other work. */
const SLACK_MS = 100;

/** The length of each time that this process has stood still, as on a starved machine. */
export const stalls: number[] = [];
let stalledMs = 0;
let seenAt: number | undefined;

/** A clock that stands still whenever this process does. Its proxies stand still with it, so no deadline may run on. */
export function runningMs(): number {
  const now = performance.now();
  if (seenAt === undefined) setInterval(runningMs, TICK_MS).unref();
  const gapMs = Math.round(now - (seenAt ?? now) - TICK_MS);
  if (gapMs > SLACK_MS) {
    stalls.push(gapMs);
    stalledMs += gapMs;
  }
  seenAt = now;
  return now - stalledMs;
}

/** How many processes want each core of late, and so how much longer than usual their work takes. */
export const crowding = (): number => Math.max(1, (loadavg()[0] ?? 0) / availableParallelism());
