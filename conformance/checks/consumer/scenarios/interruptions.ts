import { setTimeout as sleep } from 'node:timers/promises';
import type { ArmedFault } from '../../../harness/fault-ledger';
import { impose } from '../../../harness/wire-faults';
import { times } from '../../../support/times';
import { deferred } from '../../../support/waiting';
import { mentions, type ConsumerEvent } from '../rig/events';
import type { Member } from '../rig/member';
import { GLANCE_MS, type Rig } from '../rig/rig';
import { outages, UNSEEN_ID, type ConsumerCheck } from './check';

interface HeldEvent {
  readonly event: ConsumerEvent;
  /** `cut` keeps the statement from ever reaching the server. */
  readonly release: (action?: 'cut') => void;
}

/** Publishes a batch, and holds the statements about its first event. The others tempt a consumer to commit past it. */
async function publishAndHold(rig: Rig, member: Member): Promise<HeldEvent> {
  const { events, scope } = rig.parts;
  rig.demandReadableWire();
  const event = events.create('held');
  const fault = scope.faults.arm('stall-write', "the hold of an event's first statement", {
    hint: UNSEEN_ID,
  });
  const decision = deferred<'cut' | undefined>();
  const stop = member.parts.database.intercept({
    before: ({ bytes }) => (mentions(bytes, event) ? (fault.strike(), decision.promise) : undefined),
  });
  const release = (action?: 'cut'): void => {
    stop();
    decision.resolve(action);
  };
  scope.defer(() => release('cut'));
  await rig.publish([event, ...times(4, () => events.create('behind'))]);
  await rig.awaitFault(fault);
  scope.record('database', 'fault', `holds the statement about ${event.label}`);
  return { event, release };
}

/** Keeps a fault up for the promised time, counted from when the consumer met it. */
async function outlast(rig: Rig, fault: ArmedFault, batch: readonly ConsumerEvent[]): Promise<void> {
  const { scope, settings } = rig.parts;
  scope.record('database', 'fault', `${fault.text} begins`);
  await rig.publish(batch);
  await rig.awaitFault(fault);
  await sleep(settings.promises.outageMs);
  scope.record('database', 'fault', `${fault.text} ends`);
}

export const interruptionChecks: ConsumerCheck[] = [
  {
    id: 'consumer/offset-after-effect',
    level: 'required',
    rule: 'A consumer that is killed while a slow write is open applies that event after its restart.',
    remedy:
      "Commit or store an offset only after the effect's transaction has committed. With librdkafka, set enable.auto.offset.store to false.",
    async run(rig) {
      const member = await rig.start();
      const { event, release } = await publishAndHold(rig, member);
      await rig.parts.scope.watch('an offset commit ahead of the effect', rig.commitWindowMs, () =>
        rig.committedPast(event),
      );
      await member.kill();
      release('cut');
      await rig.bringUp(member);
      return rig.conclude();
    },
  },
  {
    id: 'consumer/stop-in-flight',
    level: 'required',
    rule: 'A consumer that is told to stop in the middle of a batch applies the rest of it, then or after its restart.',
    remedy: 'On the way out, commit the offsets of what was applied, and not of what was fetched.',
    async run(rig) {
      const member = await rig.start();
      const { release } = await publishAndHold(rig, member);
      const stopped = member.stop(rig.patienceMs);
      await rig.parts.scope.watch('the consumer to begin to stop', 3 * GLANCE_MS, stopped);
      release();
      await stopped;
      await rig.bringUp(member);
      return rig.conclude();
    },
  },
  {
    id: 'consumer/failed-writes',
    level: 'required',
    needs: [outages],
    rule: 'Events whose writes fail, or that come while the database is away, are applied once it works again.',
    remedy:
      'Retry a failed write with a backoff and no limit, or exit. Never log it and go on, as the default error handler of Spring Kafka does.',
    async run(rig) {
      const { events, scope } = rig.parts;
      const { database } = (await rig.start()).parts;
      rig.demandReadableWire();
      const failing = events.create('failing');
      const errors = scope.faults.arm('fail-query', "the failure of an event's statements", {
        hint: UNSEEN_ID,
      });
      const stop = database.intercept({
        before: ({ bytes }) => (mentions(bytes, failing) ? (errors.strike(), 'error') : undefined),
      });
      await outlast(rig, errors, [
        failing,
        events.create('behind', { after: failing }),
        events.create('beside'),
      ]);
      stop();
      await rig.drain();
      await outlast(
        rig,
        impose(scope, database, 'cut', 'an outage of the database'),
        events.several('during', 3),
      );
      database.restore();
      return rig.conclude();
    },
  },
];
