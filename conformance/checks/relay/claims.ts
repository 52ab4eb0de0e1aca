import { demand } from '../../harness/check';
import { labels, type TestEvent } from './scenario/events';
import type { RelayWorker } from './scenario/relay-worker';
import type { RelayCheck, Scenario } from './scenario/scenario';
import { judge } from './judges/judge';
import { claimedBeforeSend, withinBatch } from './judges/sends';
import { awaitLease, awaitRetries, deliver } from './scripts/drain';
import { endsUnblocked, holdSend, MARK_MOMENTS, marking, strand } from './scripts/interruptions';
import { runDry, send } from './scripts/passes';
import { judgeTour } from './scripts/tour';

async function demandExclusive(
  scenario: Scenario,
  owner: RelayWorker,
  rival: RelayWorker,
  event: TestEvent,
): Promise<void> {
  const open = await holdSend(scenario, owner, event);
  const rivalPasses = runDry(scenario, rival);
  await endsUnblocked(scenario, rivalPasses);
  await open.finish();
  await rivalPasses;
  await deliver(scenario, owner, []);
  for (const each of scenario.events.all) {
    const taken = scenario.sendsOf(each).filter(({ result }) => result === 'returned');
    demand(
      taken.length === 1,
      `one worker to send ${each.label} while its claim is live`,
      `it was sent by ${taken.map(({ lane }) => lane).join(' and by ') || 'none'}`,
      taken.length > 1 ? 'duplicated' : undefined,
    );
  }
}

export const claimChecks: RelayCheck[] = [
  {
    id: 'relay/batch-size',
    level: 'required',
    rule: 'A pass claims at most one batch, counting pending, failed and expired rows together.',
    remedy: 'Apply one LIMIT to all kinds of due row, and claim once in a pass.',
    async run(scenario) {
      const worker = await scenario.worker({ ...scenario.leased(10), batchSize: 3 });
      const failed = scenario.events.several('failed', 4);
      for (const event of failed) scenario.broker.fail(event, 1);
      await worker.append(failed);
      await send(scenario, worker, failed);
      for (const event of scenario.events.several('expired', 4)) {
        await worker.append([event]);
        await strand(scenario, worker, event);
      }
      await worker.append(scenario.events.several('pending', 7));
      await awaitRetries(scenario);
      await awaitLease(scenario, worker);
      await runDry(scenario, worker);
      const observation = judge(scenario, withinBatch);
      await deliver(scenario, worker, scenario.events.all);
      return observation;
    },
  },
  {
    id: 'relay/claim-commits-before-send',
    level: 'required',
    rule: 'A row is committed as IN_FLIGHT before it is sent.',
    remedy: 'Commit the claim in its own transaction, and send outside it.',
    run: (scenario) => judgeTour(scenario, [claimedBeforeSend]),
  },
  {
    id: 'relay/no-send-without-claim',
    level: 'required',
    rule: 'A row whose claim did not commit is not sent, and is sent by a later pass.',
    remedy: 'Let an error from the claim or its commit end the pass.',
    async run(scenario) {
      const worker = await scenario.worker();
      const faults = await scenario.writeFaults();
      for (const moment of MARK_MOMENTS) {
        const event = scenario.events.next(moment);
        await worker.append([event]);
        const fault = await faults.refuse(marking('IN_FLIGHT', [event], moment), 'a refused claim', {
          hint: 'No write claimed the row.',
        });
        for (let passes = 0; passes < 4 && (await faults.fired()) === 0; passes += 1) await worker.tryPass();
        await faults.lift();
        demand(
          !fault.struck || scenario.sendsOf(event).length === 0,
          `no send after the claim failed at the ${moment}`,
          `${labels([event])} was sent`,
        );
        if (scenario.sendsOf(event).length === 0)
          await send(scenario, worker, [event], 'once the store has recovered');
      }
    },
  },
  {
    id: 'relay/live-claim-is-exclusive',
    level: 'required',
    rule: 'While one worker sends a row, no other worker sends it or the rest of its batch.',
    remedy: 'Leave IN_FLIGHT rows alone until their timeout, and start that timeout afresh at each claim.',
    async run(scenario) {
      const owner = await scenario.worker();
      const rival = await scenario.worker();
      const first = scenario.events.next('first-attempt');
      await owner.append([first, ...scenario.events.several('same-batch', 2)]);
      await demandExclusive(scenario, owner, rival, first);

      const retried = scenario.events.next('retried');
      scenario.broker.fail(retried, 1);
      await owner.append([retried]);
      await send(scenario, owner, [retried]);
      await awaitRetries(scenario);
      await demandExclusive(scenario, owner, rival, retried);
    },
  },
];
