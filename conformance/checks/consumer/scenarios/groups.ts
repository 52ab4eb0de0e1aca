import { setTimeout as sleep } from 'node:timers/promises';
import { times } from '../../../support/times';
import { deferred, eventually } from '../../../support/waiting';
import { mentions, PARTITIONS, type ConsumerEvent } from '../rig/events';
import { GLANCE_MS, type Member } from '../rig/member';
import type { ConsumerRig } from '../rig/rig';
import { twoInstances, UNSEEN_ID, type ConsumerCheck } from './check';

const MOST_STEPS = 12;
const STREAM_BACKLOG = 12;

/** Has two instances work on the event statement by statement, each waiting for the other unless a lock holds that one. */
async function raceOn(rig: ConsumerRig, event: ConsumerEvent): Promise<void> {
  const { database, scope } = rig.parts;
  /** How many replies each has had since it first named the event. */
  const steps = new Map<Member, number>();
  const blocked = async (): Promise<boolean> => (await database.waitingConnections()) > 0;
  const bothThere = deferred();
  const stops = rig.members.map((member) =>
    member.parts.database.intercept({
      before({ bytes }) {
        if (!steps.has(member) && mentions(bytes, event)) steps.set(member, 0);
        return undefined;
      },
      async after() {
        const step = (steps.get(member) ?? Infinity) + 1;
        if (step > MOST_STEPS) return undefined;
        steps.set(member, step);
        await bothThere.promise;
        // The other is known to have sent its first statement, however slow that is. It may have no more.
        const waitMs = step === 1 ? rig.patienceMs : 2 * GLANCE_MS;
        await eventually(async () => Math.min(...steps.values()) >= step || blocked(), waitMs);
        return undefined;
      },
    }),
  );
  const held = scope.faults.arm('stall-write', 'the hold of the first instance, which loses its session', {
    evidence: () => steps.size > 0,
    hint: UNSEEN_ID,
  });
  const race = scope.faults.arm('circumstance', 'the same event in a second instance', {
    hint: 'It did not take the partition over. If only one instance ever runs, promise "one".',
  });
  try {
    await rig.publish([event]);
    await rig.awaitFault(held);
    const [first] = steps.keys();
    // It must not learn of that, or it would join again and be given the partition back.
    first?.parts.kafka.holdReplies();
    await first?.evict();
    race.strike(Number(await eventually(async () => steps.size > 1 || blocked(), rig.patienceMs)));
    bothThere.resolve();
    race.confirm();
    await rig.drain();
    await rig.awaitQuiet();
    first?.parts.kafka.restore();
  } finally {
    bothThere.resolve();
    for (const stop of stops) stop();
  }
}

/** Publishes for as long as `work` takes, with repeats of events that have had their effect. */
async function underStream(
  rig: ConsumerRig,
  work: (progress: () => Promise<void>) => Promise<void>,
): Promise<void> {
  const { effects, events } = rig.parts;
  let heads = times(2 * PARTITIONS, (index) => events.create('E', { partition: index % PARTITIONS }));
  let rounds = 0;
  const ended = new AbortController();
  const pump = async (): Promise<void> => {
    const sent: ConsumerEvent[] = [];
    while (!ended.signal.aborted) {
      await sleep(50);
      if ((await rig.backlog()) > STREAM_BACKLOG) continue;
      // A repeat of an event that is still owed could hide its loss.
      const applied = sent.slice(-5 * STREAM_BACKLOG).filter((event) => effects.has(event));
      await rig.publish([...heads, ...applied.slice(0, 2), ...applied.slice(-2)]);
      sent.push(...heads);
      heads = heads.map((after) => events.create('E', { after }));
      rounds += 1;
    }
  };
  const progress = async (): Promise<void> => {
    // More rounds than the backlog can hold, so every partition has moved.
    const target = rounds + STREAM_BACKLOG + 2;
    while (rounds < target && !ended.signal.aborted) await sleep(50).then(() => rig.drain(STREAM_BACKLOG));
  };
  const pumping = pump();
  try {
    await Promise.race([work(progress), pumping]);
  } finally {
    ended.abort();
    await pumping;
  }
}

export const groupChecks: ConsumerCheck[] = [
  {
    id: 'consumer/two-instances-at-once',
    level: 'required',
    needs: [twoInstances],
    rule: 'When a stalled instance loses its partition, and it and its successor work on one event at the same moment, that has one effect.',
    remedy:
      'Let a unique key decide, with INSERT … ON CONFLICT DO NOTHING ahead of the effect. A SELECT sees nothing of an open transaction.',
    async run(rig) {
      await rig.start();
      rig.demandReadableWire();
      await rig.launch();
      await raceOn(rig, rig.parts.events.create('contested'));
      return rig.conclude();
    },
  },
  {
    id: 'consumer/rebalances',
    level: 'required',
    needs: [twoInstances],
    rule: 'Under a stream with repeats, each event has one effect while instances join, lose their session, stop and are killed.',
    remedy:
      'Keep the inbox where every instance sees it, and commit for a revoked partition only what has been applied.',
    async run(rig) {
      const { scope } = rig.parts;
      const first = await rig.start();
      const eviction = scope.faults.arm('circumstance', 'the end of a session', {
        lane: first.lane,
        hint: 'The broker did not remove the member.',
        leftOutSince: first.parts.kafka.seen.joins === 0 ? 'the consumer joins no group' : undefined,
      });
      await underStream(rig, async (progress) => {
        const second = await rig.launch();
        await progress();
        eviction.strike(Number(await first.evict()));
        await progress();
        await first.stop(rig.patienceMs);
        await first.evict();
        await progress();
        await rig.bringUp(first);
        await second.kill();
        await second.evict();
        await progress();
      });
      return rig.conclude();
    },
  },
];
