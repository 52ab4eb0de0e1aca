import { setTimeout as sleep } from 'node:timers/promises';
import { Mismatch } from '../../../harness/check';
import { runningMs } from '../../../support/running-time';
import { shown } from '../judges/notices';
import type { RelayWorker } from '../scenario/relay-worker';
import type { Scenario } from '../scenario/scenario';
import type { Settings } from '../scenario/settings';
import { RETRY_PAUSE_MS } from './drain';

const RECOVERY_MS = 10_000;

export const HOLDS_NO_CONNECTION = 'the relay holds no connection between its statements';

/** A worker whose passes are seen to reach the database through a proxy. */
export async function proxiedWorker(scenario: Scenario, settings?: Partial<Settings>) {
  const proxy = await scenario.database.proxy();
  const worker = await scenario.worker(settings, { databaseUrl: proxy.url });
  const route = scenario.scope.faults.arm('circumstance', "a pass through the suite's proxy", {
    hint: 'The relay must connect to the host and port of databaseUrl.',
  });
  const before = proxy.counts.requestBytes;
  for (let passes = 0; passes < 3 && !route.struck; passes += 1) {
    await worker.pass();
    route.strike(Number(proxy.counts.requestBytes > before));
  }
  route.confirm();
  return { worker, proxy };
}

/** A pool may hand out each dead connection once before it opens a new one. */
export async function recover(worker: RelayWorker, after: string): Promise<void> {
  const deadline = runningMs() + RECOVERY_MS;
  for (let healthyPasses = 0; healthyPasses < 3; healthyPasses += 1) {
    const isLate = runningMs() > deadline;
    const { error } = await worker.tryPass();
    if (error === undefined) continue;
    if (isLate)
      throw new Mismatch({
        expected: `passes to work again after ${after}`,
        observed: `they still threw: ${shown(error)}`,
        fix: 'Replace a connection that can no longer be used, as a pool does.',
        harm: 'stalled',
      });
    healthyPasses = -1;
    await sleep(RETRY_PAUSE_MS);
  }
}
