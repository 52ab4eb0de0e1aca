import { demand, Mismatch } from '../../../harness/check';
import { resolvesWithin } from '../../../support/waiting';
import { harmJudges } from '../judges/harm';
import { objectFew } from '../judges/judge';
import type { TestEvent } from '../scenario/events';
import { failedWith, type RelayWorker } from '../scenario/relay-worker';
import { WIND_DOWN_MS, type Scenario } from '../scenario/scenario';
import { passUntil } from './passes';

const FIX =
  'Keep no state from a fault once it is over: no pause, lost lock, stale position or leaked connection.';

/** Holds whatever a check did to the rules that every scenario shares. Each breach is a hardening one. */
export async function judgeEverything(scenario: Scenario, { passed }: { passed: boolean }): Promise<void> {
  if (passed && scenario.scope.faults.strikes() > 0 && !scenario.leavesBacklog) await aftermath(scenario);
  if (scenario.transcript.fates.size === 0) return;
  const judges = harmJudges(await scenario.rows());
  objectFew(
    scenario,
    judges.flatMap((each) => each(scenario.transcript)),
  );
}

async function aftermath(scenario: Scenario): Promise<void> {
  scenario.broker.heal();
  await scenario.database.liftWriteFaults();
  scenario.scope.record('suite', 'action', 'every fault is healed');
  // A worker with its scheduler on is asked for no pass, and one with messaging off can send nothing.
  const running = scenario.workers.filter(
    ({ started, killed, settings }) =>
      started && !killed && !settings.scheduler && settings.selectedBroker.trim(),
  );
  for (const worker of running) {
    if (!(await resolvesWithin(WIND_DOWN_MS, worker.idle))) continue;
    // A crash that the check itself caused shows by this reply, and is the check's own failure.
    await worker.logLines();
    worker.minded = true;
    try {
      await deliversPromptly(scenario, worker);
    } catch (error) {
      if (!(error instanceof Mismatch)) throw error;
      objectFew(
        scenario,
        error.findings.map((finding) => ({ ...finding, fix: FIX })),
      );
      await worker.abandon();
      return;
    }
  }
}

/** With the clock where it is, so that neither a retry delay nor a lease can be what brings the event. */
async function deliversPromptly(scenario: Scenario, worker: RelayWorker): Promise<void> {
  await worker.tryPass();
  const event = await commit(scenario, worker);
  const sent = await passUntil(scenario, worker, () => scenario.sendsOf(event).length > 0, 'may throw');
  const { after, error } = await worker.tryPass();
  demand(
    sent,
    `${event.label}, committed after every fault had healed, to be sent promptly by ${worker.lane}`,
    `no send in repeated passes (${after.status(event)})${error === undefined ? '' : `; ${failedWith(error)}`}`,
  );
}

/** A fault may also have taken a connection that the driver, and not the relay, keeps for appends. */
async function commit(scenario: Scenario, worker: RelayWorker): Promise<TestEvent> {
  const event = scenario.events.next('aftermath');
  const error = await worker.tryAppend([event]);
  if (error === undefined) return event;
  demand(scenario.connectionFaults > 0, 'append to work after every fault had healed', failedWith(error));
  const second = scenario.events.next('aftermath');
  await (await scenario.worker(worker.settings)).append([second]);
  return second;
}
