import { randomBytes } from 'node:crypto';
import type { Observation } from '../../../harness/check';
import { FIXES } from '../../../history/remedies';
import { times } from '../../../support/times';
import { PARTITIONS } from '../rig/events';
import type { ConsumerRig } from '../rig/rig';
import { restFlows, type ConsumerCheck } from './check';

async function overtake(rig: ConsumerRig, { tied }: { tied: boolean }): Promise<Observation> {
  const { events, scope } = rig.parts;
  await rig.start();
  const first = events.create('first');
  const second = events.create('second', { after: first, tied });
  await rig.publish([second]);
  // It is then in a batch of its own, which no sorting of a batch puts right.
  await scope.watch('the effect of the overtaking event', 1_000, async () => (await rig.backlog()) === 0);
  await rig.publish([first, events.create('third', { after: second })]);
  return rig.conclude();
}

/** What a relay puts on the topic, with no fault in the consumer's way. */
export const messageChecks: ConsumerCheck[] = [
  {
    id: 'consumer/applies-each-event',
    level: 'required',
    rule: 'Each event has one effect, even where another has the same aggregate, time, correlation id and payload.',
    remedy: "Tell a repeat by the event's id, and by nothing else.",
    async run(rig) {
      const { events } = rig.parts;
      await rig.start();
      await rig.apply(events.several('twin', 2, { tied: true }));
      await rig.publish(
        times(2 * PARTITIONS, (index) => events.several('E', 10, { partition: index % PARTITIONS })).flat(),
      );
      return rig.conclude();
    },
  },
  {
    id: 'consumer/repeat-at-once',
    level: 'required',
    rule: 'A repeat has no effect, whether it is next to the first copy, or behind later events, or on another partition.',
    remedy: FIXES.inbox,
    async run(rig) {
      const { events } = rig.parts;
      await rig.start();
      const first = events.create('first');
      const second = events.create('second', { after: first });
      await rig.apply([first, first, second, first]);
      await rig.apply([second, events.create('third', { after: second }), first]);
      // Where a key's partition has changed, as after partitions were added.
      await rig.publish([{ ...first, partition: 1 }]);
      return rig.conclude();
    },
  },
  {
    id: 'consumer/repeat-after-restart',
    level: 'required',
    rule: 'A repeat that comes after the consumer has restarted has no effect.',
    remedy: `Keep the inbox in the database. ${FIXES.inbox}`,
    async run(rig) {
      const member = await rig.start();
      const earlier = rig.parts.events.several('E', 3);
      await rig.apply(earlier);
      await member.stop(rig.patienceMs);
      await rig.bringUp(member);
      await rig.publish(earlier);
      return rig.conclude();
    },
  },
  {
    id: 'consumer/overtaking-on-tie',
    level: 'required',
    rule: 'An event that a later one of the same time has overtaken still has its effect, in the promised order.',
    remedy:
      'Do not drop an event for being no newer than the last. To promise "sequence", keep an early event until its turn.',
    run: (rig) => overtake(rig, { tied: true }),
  },
  {
    id: 'consumer/late-commit',
    level: 'required',
    rule: 'An event that comes after a newer one, since its transaction committed late, still has its effect.',
    remedy:
      'Do not drop an event for being older than the last. Its time says when it was made, not committed.',
    run: (rig) => overtake(rig, { tied: false }),
  },
  {
    id: 'consumer/unreadable-message',
    level: 'required',
    needs: [restFlows],
    rule: 'A message that cannot be read costs no other event its effect, and holds up no more than is promised.',
    remedy:
      'Catch the failure of that one message, set it aside where it can be found, and go on with the next.',
    async run(rig) {
      const { events, settings } = rig.parts;
      await rig.start();
      const blocks = settings.promises.poison === 'blocks-partition';
      const bad = events.create('unreadable', { optional: true });
      const sound = await events.recordOf(bad);
      const values = [
        Buffer.concat([Buffer.of(0xff, 0xfe, 0x00), randomBytes(32)]),
        sound.value?.subarray(0, sound.value.length / 2) ?? null,
        Buffer.alloc(0),
      ];
      const tombstone = { ...sound, value: null, headers: {} };
      const unreadable = [...values.map((value) => ({ ...sound, value })), tombstone];
      const before = events.create('before');
      const behind = events.create('behind', { after: before, optional: blocks });
      const records = [await events.recordOf(before), ...unreadable, await events.recordOf(behind)];
      await rig.publishRecords(0, records, [before, ...unreadable.map(() => bad), behind]);
      const flowing = times(PARTITIONS, Number).slice(Number(blocks));
      return rig.conclude(`${unreadable.length} unreadable messages`, flowing);
    },
  },
  {
    id: 'consumer/starts-from-earliest',
    level: 'required',
    rule: 'A new group applies the events that were published before its first start.',
    remedy:
      'Set auto.offset.reset to earliest. With latest, a partition with no committed offset loses its events.',
    async run(rig) {
      await rig.publish(times(PARTITIONS, (partition) => rig.parts.events.create('early', { partition })));
      await rig.start();
      return rig.conclude();
    },
  },
];
