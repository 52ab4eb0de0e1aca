import { setTimeout as sleep } from 'node:timers/promises';
import type { PostgresProxy } from '../../../faults/postgres/postgres-proxy';
import { demand, Mismatch } from '../../../harness/check';
import { eventually } from '../../../support/waiting';
import { shown } from '../judges/reports';
import type { TestEvent } from '../scenario/events';
import { failedWith, type RelayWorker } from '../scenario/relay-worker';
import type { Rows } from '../scenario/rows';
import type { Scenario } from '../scenario/scenario';
import type { Settings } from '../scenario/transcript';
import { awaitLease, awaitRetries } from './drain';
import { passUntil } from './passes';

const RECOVERY_MS = 10_000;
const RETRY_PAUSE_MS = 50;

export const HOLDS_NO_CONNECTION = 'the relay holds no connection between its statements';

/** A worker whose passes are seen to reach the database through a proxy. */
export async function proxiedWorker(
  scenario: Scenario,
  settings?: Partial<Settings>,
): Promise<{ worker: RelayWorker; proxy: PostgresProxy }> {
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
  let error: string | undefined;
  let healthyPasses = 0;
  const recovered = await eventually(async () => {
    ({ error } = await worker.tryPass());
    healthyPasses = error === undefined ? healthyPasses + 1 : 0;
    if (error !== undefined) await sleep(RETRY_PAUSE_MS);
    return healthyPasses === 3;
  }, RECOVERY_MS);
  if (recovered) return;
  throw new Mismatch({
    expected: `passes to work again after ${after}`,
    observed: `they still threw: ${shown(error)}`,
    fix: 'Replace a connection that can no longer be used, as a pool does.',
  });
}

/** Enough for a pool to hand out each of its dead connections, and for a few claims to be lost with them. */
const MOST_ERRORS = 40;
const MOST_ROUNDS = 8;

/** Demands that the events are delivered in the end, by passes that may throw on the way. */
export async function deliverDespiteErrors(
  scenario: Scenario,
  worker: RelayWorker,
  events: readonly TestEvent[],
  after: string,
): Promise<void> {
  const finished = (rows: Rows): boolean => !events.some((event) => rows.isOpen(event));
  let pass = await worker.tryPass();
  for (
    let errors = 0, rounds = 0;
    !finished(pass.after) && errors < MOST_ERRORS && rounds < MOST_ROUNDS + events.length;
  ) {
    if (pass.error !== undefined && pass.sends.length === 0) await sleep(errors++ ? RETRY_PAUSE_MS : 0);
    else rounds += 1;
    if (pass.error === undefined && pass.sends.length === 0) {
      await awaitRetries(scenario, events);
      if (events.some((event) => pass.after.status(event) === 'IN_FLIGHT'))
        await awaitLease(scenario, worker);
    }
    pass = await worker.tryPass();
  }
  if (!finished(pass.after)) await passUntil(scenario, worker, finished, 'may throw');
  const rows = await scenario.rows();
  for (const event of events) {
    const sends = scenario.sendsOf(event);
    demand(
      !rows.isOpen(event) && sends.some(({ result }) => result === 'returned'),
      `${event.label} to be delivered ${after}`,
      `${rows.status(event)} after ${sends.length} sends${pass.error === undefined ? '' : `; ${failedWith(pass.error)}`}`,
    );
  }
}
