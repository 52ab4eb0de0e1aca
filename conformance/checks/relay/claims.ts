import { demand } from '../../harness/check';
import { judge } from './judges/judge';
import { claimedBeforeSend, withinBatch } from './judges/sends';
import type { TestEvent } from './scenario/events';
import type { RelayWorker } from './scenario/relay-worker';
import type { RelayCheck } from './scenario/scenario';
import { awaitLease, awaitRetries, deliver } from './scripts/drain';
import { endsUnblocked, faultWrites, holdSend, MARK_MOMENTS, strandNew } from './scripts/interruptions';
import { runDry, send, sendNew } from './scripts/passes';
import { judgeTour } from './scripts/tour';

async function contend(owner: RelayWorker, rival: RelayWorker, event: TestEvent): Promise<void> {
  const { scenario } = owner;
  const open = await holdSend(owner, event);
  const rivalPasses = runDry(rival);
  await endsUnblocked(scenario, rivalPasses);
  await open.finish();
  await rivalPasses;
  // No fault accounts for a second send, so the judge of harm finds one.
  await deliver(owner, scenario.events.all);
}

export const claimChecks: RelayCheck[] = [
  {
    id: 'relay/batch-size',
    level: 'required',
    rule: 'A pass claims at most one batch, counting pending, failed and expired rows together, whatever its query plan.',
    remedy:
      'Apply one LIMIT to all kinds of due row, and claim once in a pass. Where an UPDATE uses the LIMIT, put it in a materialized CTE: a subquery may run again for each row.',
    async run(scenario) {
      const worker = await scenario.worker({ ...scenario.leased(10), batchSize: 3 });
      // Statistics of a table with a page and no row make the planner expect one row, however many come.
      const undone = scenario.events.next('undone');
      await worker.append([undone], 'rollback');
      await scenario.database.query('ANALYZE');
      await send(worker, await worker.commitSeveral('failed', 7, { fails: 1 }));
      judge(scenario, withinBatch);
      for (let count = 1; count <= 4; count += 1) await strandNew(worker, `expired${count}`);
      await worker.commitSeveral('pending', 7);
      await awaitRetries(scenario);
      await awaitLease(worker);
      await runDry(worker);
      const observation = judge(scenario, withinBatch);
      const committed = scenario.events.all.filter((event) => event !== undone);
      await deliver(worker, committed);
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
        const event = await worker.commit(moment);
        const fault = await faultWrites(scenario, 'refuse', ['IN_FLIGHT', moment], [event]);
        for (let passes = 0; passes < 4 && (await faults.fired()) === 0; passes += 1) await worker.tryPass();
        await faults.lift();
        if (scenario.sendsOf(event).length === 0) await send(worker, [event], 'once the store has recovered');
        else
          demand(!fault.struck, `no send after the claim failed at the ${moment}`, `${event.label} was sent`);
      }
    },
  },
  {
    id: 'relay/live-claim-is-exclusive',
    level: 'required',
    rule: 'While one worker sends a row, no other worker sends it or the rest of its batch.',
    remedy: 'Leave IN_FLIGHT rows alone until their timeout, and start that timeout afresh at each claim.',
    async run(scenario) {
      const [owner, rival] = await scenario.pair();
      const first = scenario.events.next('first-attempt');
      await owner.append([first, ...scenario.events.several('same-batch', 2)]);
      await contend(owner, rival, first);

      const retried = await sendNew(owner, 'retried', { fails: 1 });
      await awaitRetries(scenario);
      await contend(owner, rival, retried);
    },
  },
];
