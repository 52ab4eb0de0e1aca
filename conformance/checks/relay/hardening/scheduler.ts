import { demand } from '../../../harness/check';
import { leftOutWhen } from '../../../harness/needs';
import { eventually } from '../../../support/waiting';
import type { TestEvent } from '../scenario/events';
import { lists } from '../scenario/needs';
import type { RelayWorker } from '../scenario/relay-worker';
import type { RelayCheck, Scenario } from '../scenario/scenario';
import { accept } from '../scenario/scripted-broker';
import type { DriverHello } from '../scenario/wire';
import { faultWrites } from '../scripts/interruptions';

const RETRY_DELAY_MS = 200;

const hasScheduler = leftOutWhen<DriverHello>(
  (hello) => !lists(hello, 'scheduler') && 'the driver does not list the capability "scheduler" in hello',
);

/** A relay that runs by itself, on the real time. It is never asked for a pass. */
const scheduledWorker = (scenario: Scenario): Promise<RelayWorker> =>
  scenario.worker({ scheduler: true, reporter: 'production', retryDelayMs: RETRY_DELAY_MS });

async function awaitSend(scenario: Scenario, event: TestEvent, nth: number, when: string): Promise<void> {
  if (await eventually(() => scenario.sendsOf(event).length >= nth, scenario.patienceMs)) return;
  const expected = `${event.label} to be sent unprompted ${when}`;
  const observed = `no send in ${scenario.patienceMs} ms (requestTimeoutMs)`;
  // A scheduler that sent nothing after its start would send nothing after a restart either.
  demand(scenario.transcript.sends.length > 0, expected, observed, 'lost');
  scenario.giveUpOn([event], expected, observed);
}

async function awaitDelivery(scenario: Scenario, event: TestEvent, nth: number, when: string): Promise<void> {
  await awaitSend(scenario, event, nth, when);
  await eventually(async () => (await scenario.rows()).status(event) === 'PUBLISHED', scenario.patienceMs);
  (await scenario.rows()).demand(event, 'be', 'PUBLISHED', 'after its send returned');
}

export const schedulerChecks: RelayCheck[] = [
  {
    id: 'relay/scheduler-delivers',
    level: 'hardening',
    needs: [hasScheduler],
    rule: 'With its own scheduler on, the relay delivers new events and retries failed ones unprompted.',
    remedy: 'Start the scheduler with the application, and have it run passes again and again.',
    async run(scenario) {
      const worker = await scheduledWorker(scenario);
      await awaitDelivery(scenario, await worker.commit('first'), 1, 'with the scheduler on');
      const later = await worker.commit('later', { fails: 1 });
      await awaitSend(scenario, later, 1, 'after an earlier delivery');
      await awaitDelivery(scenario, later, 2, 'after its first send failed');
    },
  },
  {
    id: 'relay/scheduler-survives-error',
    level: 'hardening',
    needs: [hasScheduler],
    rule: 'A pass that meets a store error does not end the schedule.',
    remedy: 'Catch and log what a pass throws. Many timers never again run a task that has thrown.',
    async run(scenario) {
      const worker = await scheduledWorker(scenario);
      const faults = await scenario.writeFaults();
      const refused = scenario.events.next('refused');
      const hold = scenario.broker.hold(refused);
      await worker.append([refused]);
      await awaitSend(scenario, refused, 1, 'with the scheduler on');
      const fault = await faultWrites(scenario, 'refuse', ['PUBLISHED', 'statement'], [refused]);
      hold.release(accept);
      await eventually(async () => (await faults.fired()) > 0, scenario.patienceMs);
      await faults.lift();
      fault.confirm();
      await awaitDelivery(scenario, await worker.commit('later'), 1, 'after a pass met a store error');
    },
  },
];
