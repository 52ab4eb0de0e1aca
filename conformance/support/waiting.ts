import { setTimeout as sleep } from 'node:timers/promises';
import { runningMs } from './running-time';

export class TimedOut extends Error {
  constructor(awaited: string, timeoutMs: number) {
    super(`Waited ${timeoutMs} ms for ${awaited}`);
  }
}

type Truthy<T> = Exclude<T, false | null | undefined>;

/** Polls until `probe` gives something truthy, and returns that. */
export async function waitUntil<T>(
  awaited: string,
  probe: () => T | Promise<T>,
  { timeoutMs, intervalMs = 20 }: { timeoutMs: number; intervalMs?: number },
): Promise<Truthy<T>> {
  const deadline = runningMs() + timeoutMs;
  for (;;) {
    const late = runningMs() > deadline;
    const value = await probe();
    if (value) return value as Truthy<T>;
    if (late) throw new TimedOut(awaited, timeoutMs);
    await sleep(intervalMs);
  }
}

/** Whether `condition` comes true in time. */
export function eventually(condition: () => boolean | Promise<boolean>, timeoutMs: number): Promise<boolean> {
  return waitUntil('a condition', condition, { timeoutMs, intervalMs: 10 }).catch((error: unknown) => {
    if (error instanceof TimedOut) return false;
    throw error;
  });
}

/** Whether `work` resolves in time. A rejection passes through. */
export async function resolvesWithin(timeoutMs: number, work: PromiseLike<unknown>): Promise<boolean> {
  const expiry = deferred<boolean>();
  const deadline = runningMs() + timeoutMs;
  const expire = (): void => {
    const leftMs = deadline - runningMs();
    if (leftMs >= 1) timer = setTimeout(expire, leftMs);
    else expiry.resolve(false);
  };
  let timer = setTimeout(expire, timeoutMs);
  try {
    return await Promise.race([work.then(() => true), expiry.promise]);
  } finally {
    clearTimeout(timer);
  }
}

export async function withTimeout<T>(awaited: string, timeoutMs: number, work: PromiseLike<T>): Promise<T> {
  if (await resolvesWithin(timeoutMs, work)) return work;
  throw new TimedOut(awaited, timeoutMs);
}

export interface Deferred<T> {
  readonly promise: Promise<T>;
  readonly resolve: (value: T) => void;
  readonly reject: (error: unknown) => void;
}

/** `Promise.withResolvers`, which Node 20 lacks. */
export function deferred<T = void>(): Deferred<T> {
  let resolve!: Deferred<T>['resolve'];
  let reject!: Deferred<T>['reject'];
  const promise = new Promise<T>((onValue, onError) => {
    resolve = onValue;
    reject = onError;
  });
  return { promise, resolve, reject };
}
