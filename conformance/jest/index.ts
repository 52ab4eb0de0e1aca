import { afterAll, describe, test } from '@jest/globals';
import { refuseWindows } from '../support/platform';
import { HostProcess, listChecks } from './host-process';
import type { Answer, JestOptions } from './options';

export type { JestOptions };

const DEFAULT_TIMEOUT_MS = 30 * 60_000;

/** The message says all there is to say; a stack would only point into this package. */
function fail(message: string): never {
  throw Object.assign(new Error(message), { stack: message });
}

function settle({ failure, notice }: Answer): void {
  if (notice) process.stderr.write(`${notice}\n`);
  if (failure) fail(failure);
}

/**
 * Registers each check of a config as a test, named by its id. The checks run in a child process, out
 * of reach of Jest's module mocks, transforms and fake timers, and nothing starts until a test does.
 */
export function registerChecks(options: JestOptions = {}): void {
  refuseWindows();
  const listing = listChecks(options);
  if ('problem' in listing) fail(listing.problem);
  const timeoutMs = options.timeoutMs ?? DEFAULT_TIMEOUT_MS;

  describe('outbox-conformance', () => {
    let host: HostProcess | undefined;
    for (const id of listing.ids) {
      // Asked once, so that `jest.retryTimes` cannot retry a lost race until it is green.
      let answer: Promise<Answer> | undefined;
      const ask = () => (answer ??= (host ??= new HostProcess(options)).ask('check', { id }));
      test(id, () => ask().then(settle), timeoutMs);
    }
    afterAll(async () => settle((await host?.finish()) ?? {}), Math.max(timeoutMs, 120_000));
  });
}
