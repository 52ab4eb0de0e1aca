import type { Settings } from '../scenario/transcript';
import type { RelayWorker } from '../scenario/relay-worker';
import type { Scenario } from '../scenario/scenario';
import { judge } from '../judges/judge';
import { gateHolds } from '../judges/sends';
import { deliver, drain } from './drain';

/** Order is judged first: it explains a row that never arrives better than the reverse. */
export async function deliverInOrder(scenario: Scenario, worker: RelayWorker): Promise<void> {
  await drain(scenario, worker);
  judge(scenario, gateHolds);
  await deliver(scenario, worker, scenario.events.all);
}

/** A claim may sort its batch and still skip the gate, or the reverse. */
export async function withEachBatchSize(
  scenario: Scenario,
  play: (worker: RelayWorker) => Promise<void>,
  settings?: Partial<Settings>,
): Promise<void> {
  const workers = [
    await scenario.worker({ ...settings, batchSize: 10 }),
    await scenario.worker({ ...settings, batchSize: 1 }),
  ];
  for (const worker of workers) await play(worker);
}
