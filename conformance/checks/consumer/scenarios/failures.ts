import { setTimeout as sleep } from 'node:timers/promises';
import type { ArmedFault } from '../../../harness/fault-ledger';
import { impose } from '../../../harness/wire-faults';
import { times } from '../../../support/times';
import { deferred } from '../../../support/waiting';
import { PARTITIONS, type ConsumerEvent } from '../rig/events';
import { GLANCE_MS, type Member } from '../rig/member';
import type { ConsumerRig } from '../rig/rig';
import { outages, UNSEEN_ID, type ConsumerCheck } from './check';
import { killAfterCommit, publishAndHold } from './hold';

/** Clients sort errors by these codes. None is the event's fault. */
const PASSING_ERRORS = [
  'deadlock_detected',
  'serialization_failure',
  'lock_not_available',
  'read_only_sql_transaction',
  'disk_full',
];
/** For this a consumer may set the event aside. */
const DATA_ERROR = 'numeric_value_out_of_range';

const armFailure = (rig: ConsumerRig, text: string): ArmedFault =>
  rig.parts.scope.faults.arm('fail-query', text, { lane: 'database', hint: UNSEEN_ID });

/** Keeps a fault up for the promised time, counted from when the consumer met it. */
async function outlast(rig: ConsumerRig, fault: ArmedFault, batch: readonly ConsumerEvent[]): Promise<void> {
  await rig.publish(batch);
  await rig.awaitFault(fault);
  await sleep(rig.parts.settings.promises.outageMs);
  fault.end();
}

/** Fails one statement about an event that the consumer has fetched together with those of every partition. */
async function failInBatch(
  rig: ConsumerRig,
  member: Member,
  condition: string,
  partition: number,
): Promise<void> {
  const { events, scope } = rig.parts;
  const { release } = await publishAndHold(rig, member);
  const failing = events.create(`event with ${condition}`, { partition, optional: condition === DATA_ERROR });
  const error = armFailure(rig, `the error ${condition}`);
  rig.onStatement(member, failing, () => (error.struck ? undefined : (error.strike(), { raise: condition })));
  const beside = (): ConsumerEvent[] =>
    times(PARTITIONS, (each) => events.create(`neighbour of ${condition}`, { partition: each }));
  await rig.publish([...beside(), failing, ...beside()]);
  await scope.watch('the fetch of the batch', GLANCE_MS);
  release();
  await rig.awaitFault(error);
  await rig.drain();
}

/** Fails an event's statements for the promised time, and holds those that follow until the consumer is dead. */
async function killWhileFailing(rig: ConsumerRig, member: Member, action: 'error' | 'cut'): Promise<void> {
  const { events } = rig.parts;
  const failing = events.create('failing');
  const failure = armFailure(rig, `${action === 'cut' ? 'a cut' : 'an error'} at each statement of an event`);
  const killed = deferred<'cut'>();
  let outlasted = false;
  const stop = rig.onStatement(member, failing, () =>
    outlasted ? killed.promise : (failure.strike(), action),
  );
  try {
    await outlast(rig, failure, [failing, events.create('behind')]);
    outlasted = true;
    await killAfterCommit(rig, member, failing);
  } finally {
    stop();
    killed.resolve('cut');
  }
  await rig.bringUp(member);
  await rig.drain();
}

export const failureChecks: ConsumerCheck[] = [
  {
    id: 'consumer/failed-writes',
    level: 'required',
    needs: [outages],
    rule: 'Events whose writes fail, or that come while the database is away, are applied once it works again.',
    remedy:
      'Retry a failed write with a backoff and no limit, or exit. Never log it and go on, as the default error handler of Spring Kafka does.',
    async run(rig) {
      const { events, scope } = rig.parts;
      const member = await rig.start();
      const { database } = member.parts;
      rig.demandReadableWire();
      const failing = events.create('failing');
      const errors = armFailure(rig, "the failure of an event's statements");
      const stop = rig.onStatement(member, failing, () => (errors.strike(), 'error'));
      const batch = [failing, events.create('behind', { after: failing }), events.create('beside')];
      await outlast(rig, errors, batch);
      stop();
      await rig.drain();
      const outage = impose(scope, database, 'cut', 'an outage of the database');
      await outlast(rig, outage, events.several('during', 3));
      database.restore();
      return rig.conclude();
    },
  },
  {
    id: 'consumer/kill-while-failing',
    level: 'required',
    seconds: 30,
    needs: [outages],
    rule: 'An event that awaits its retry when the consumer is killed is applied after the restart.',
    remedy: 'Commit no offset past an event that waits in memory. Retry it in place, or store it first.',
    async run(rig) {
      const member = await rig.start();
      rig.demandReadableWire();
      for (const action of ['error', 'cut'] as const) await killWhileFailing(rig, member, action);
      return rig.conclude();
    },
  },
  {
    id: 'consumer/kinds-of-error',
    level: 'required',
    seconds: 15,
    rule: 'A deadlock, a lock time-out, a read-only server or a full disk costs no event its effect, and a data error costs no other event.',
    remedy:
      "Retry every error but those of the event's own data. Set only that event aside, and go back on every partition of the batch.",
    async run(rig) {
      const member = await rig.start();
      const setsAside = rig.parts.settings.promises.poison === 'dead-letter';
      const conditions = setsAside ? [...PASSING_ERRORS, DATA_ERROR] : PASSING_ERRORS;
      for (const [index, condition] of conditions.entries())
        await failInBatch(rig, member, condition, index % PARTITIONS);
      return rig.conclude(`${conditions.length} kinds of error`);
    },
  },
];
