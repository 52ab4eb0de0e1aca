import { judge } from '../judges/judge';
import { gateHolds } from '../judges/sends';
import type { RelayWorker } from '../scenario/relay-worker';
import type { Scenario } from '../scenario/scenario';
import type { Settings } from '../scenario/settings';
import { deliver, drain } from './drain';

/** Order is judged first: it explains a row that never arrives better than the reverse. */
export async function deliverInOrder(worker: RelayWorker): Promise<void> {
  const { scenario } = worker;
  await drain(worker);
  judge(scenario, gateHolds);
  await deliver(worker, scenario.events.all);
}

/** A claim may sort its batch and still skip the gate, or the reverse. */
export async function withEachBatchSize(
  scenario: Scenario,
  play: (worker: RelayWorker) => Promise<void>,
  settings?: Partial<Settings>,
): Promise<void> {
  const workers = [];
  for (const batchSize of [10, 1]) workers.push(await scenario.worker({ ...settings, batchSize }));
  for (const worker of workers) await play(worker);
}
