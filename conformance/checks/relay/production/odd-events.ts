import { randomUUID } from 'node:crypto';
import { demand, LeftOut } from '../../../harness/check';
import { excerpt } from '../../../support/excerpt';
import { eachSend, judge, unless } from '../judges/judge';
import type { TestEvent } from '../scenario/events';
import type { RelayCheck } from '../scenario/scenario';
import type { Send } from '../scenario/transcript';
import { awaitLease, awaitRetries, deliver, deliverDespiteErrors, deliverNew } from '../scripts/drain';
import { endsUnblocked, strandNew } from '../scripts/interruptions';
import { runDry, send } from '../scripts/passes';
import { tour } from '../scripts/tour';

/** How SQLSTATEs, drivers and ORMs name a conflict that the caller is meant to retry. */
const INVITES_RETRY =
  /40001|40P01|55P03|serializ|deadlock|optimistic|concurren|try again|retry|CannotAcquireLock/i;

const METADATA = ['eventType', 'aggregateType', 'aggregateId', 'correlationId', 'idempotencyKey'] as const;

/** The parts of a message that hold this text. */
function placesOf({ value, headers }: Send, text: string): string[] {
  const parts = Object.entries(headers).map(([name, own]) => [`the header ${name}`, own] as const);
  const holds = (content: string): boolean => content.toLowerCase().includes(text.toLowerCase());
  return [['the value', value.toString()] as const, ...parts].flatMap(([at, own]) => (holds(own) ? at : []));
}

/** An envelope may leave a field out, and may name other events beside its own. */
const carriesOwnMetadata = eachSend((sent, _pass, { sends, events }) =>
  METADATA.flatMap((name) => {
    const holds = (one: Send, { [name]: text }: TestEvent): boolean => placesOf(one, text).length > 0;
    // A word of its own type is not another event's, and nor is one that the relay writes into every message.
    const isForeign = (other: TestEvent): boolean =>
      holds(sent, other) &&
      !sent.event.eventType.includes(other[name]) &&
      sends.some((one) => !holds(one, other));
    const other = holds(sent, sent.event) ? undefined : events.find(isForeign);
    const expected = `the ${name} of ${sent.event.label} in its message`;
    return unless(!other, expected, `that of ${other?.label ?? ''}`, 'changed');
  }),
);

export const oddEventChecks: RelayCheck[] = [
  {
    id: 'relay/writers-meet',
    level: 'hardening',
    rule: 'Of two concurrent first appends to one aggregate, each commits, or fails with an error that invites a retry.',
    remedy: "Create an aggregate's own row with INSERT … ON CONFLICT, or number its events from a sequence.",
    async run(scenario) {
      const [one, other] = await scenario.pair();
      const first = scenario.events.next('first');
      const second = scenario.events.next('second', { on: first });
      const { faults } = scenario.scope;
      const meeting = faults.arm('circumstance', 'an append while another to its aggregate is open');
      await one.append([first], 'open');
      const rival = other.tryAppend([second]);
      await endsUnblocked(scenario, rival);
      meeting.strike(Number(!(await scenario.rows()).of(first)));
      await one.finish('commit');
      const error = await rival;
      const expected =
        'the second of two first appends to commit, or to fail with an error that invites a retry';
      demand(error === undefined || INVITES_RETRY.test(error), expected, `it threw: ${excerpt(error ?? '')}`);
      const again = error === undefined ? second : await other.commit('retry', { on: first });
      await deliver(one, [first, again]);
    },
  },
  {
    id: 'relay/look-alike-events',
    level: 'hardening',
    rule: 'Events with equal payloads and different ids each have their own fate.',
    remedy: 'Store, claim and mark a row by its event id, never by its content.',
    async run(scenario) {
      const worker = await scenario.worker({ maxAttempts: 5 });
      const model = scenario.events.next('model');
      scenario.events.next('failing-twin', { like: model, fails: 1 });
      scenario.events.next('twin-behind', { like: model, on: model, fails: 1 });
      await worker.append(scenario.events.all);
      await deliver(worker, scenario.events.all);
      await deliverNew(worker, 'late-twin', { like: model, on: model });
    },
  },
  {
    id: 'relay/unknown-event-type',
    level: 'hardening',
    rule: 'An event of a type that the relay does not know keeps no other aggregate back.',
    remedy:
      'Decode and route each row on its own, after the claim, and count an error there as a failed send.',
    async run(scenario) {
      const worker = await scenario.worker(scenario.leased(5));
      const before = await worker.commit('before');
      const unknown = scenario.events.next('unknown', { eventType: 'InventedInALaterRelease' });
      const refusal = await worker.tryAppend([unknown]);
      const others = await worker.commitSeveral('after', 2);
      if (refusal !== undefined) throw new LeftOut('append refuses an event type that it does not know');
      scenario.unreadable = [unknown];
      await deliverDespiteErrors(worker, [before, ...others], 'beside an event of an unknown type');
    },
  },
  {
    id: 'relay/own-metadata',
    level: 'hardening',
    rule: "No message has another event's type, aggregate, correlation id or idempotency key in place of its own.",
    remedy: 'Build each message from its own row, not from a cache, a thread or the first row of a batch.',
    async run(scenario) {
      const worker = await scenario.worker();
      await tour(worker);
      // One id under two types, which a relay need not know.
      const aggregateId = randomUUID();
      scenario.unreadable = ['Invoice', 'Parcel'].map((aggregateType) =>
        scenario.events.next(aggregateType, { aggregateType, aggregateId }),
      );
      await worker.tryAppend(scenario.unreadable);
      await runDry(worker);
      return judge(scenario, carriesOwnMetadata);
    },
  },
  {
    id: 'relay/metadata-on-retry',
    level: 'hardening',
    rule: "A reclaim and a retry by another worker have the first send's topic, key and metadata, each in the same place.",
    remedy: 'Store the metadata in the row, and build every send from the row alone.',
    async run(scenario) {
      const [writer, other] = await scenario.pair(scenario.leased(10));
      const event = await strandNew(writer, 'E', { fails: 2 });
      await awaitLease(writer);
      await send(other, [event], 'after the in-flight timeout');
      await awaitRetries(scenario);
      await deliver(other, [event]);
      const traits = (sent: Send): [string, string][] => [
        ['the topic', sent.topic],
        ['the key', sent.key?.toString() ?? 'none'],
        ...METADATA.map((name): [string, string] => [
          name,
          `in ${placesOf(sent, event[name]).sort().join(' and ') || 'no place'}`,
        ]),
      ];
      const [first, ...later] = scenario.sendsOf(event).map(traits);
      for (const [index, own] of later.entries())
        for (const [place, [name, value]] of own.entries()) {
          const original = first?.[place]?.[1] ?? '';
          const expected = `${name} of send ${index + 2} to be as in the first: ${excerpt(original)}`;
          demand(value === original, expected, excerpt(value));
        }
    },
  },
];
