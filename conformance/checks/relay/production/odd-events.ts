import { demand, LeftOut } from '../../../harness/check';
import { excerpt } from '../../../support/excerpt';
import { demandFew, unless } from '../judges/judge';
import type { RelayCheck } from '../scenario/scenario';
import type { Send } from '../scenario/transcript';
import { awaitLease, awaitRetries, deliver, deliverDespiteErrors } from '../scripts/drain';
import { endsUnblocked, strand } from '../scripts/interruptions';
import { send } from '../scripts/passes';

/** How SQLSTATEs, drivers and ORMs name a conflict that the caller is meant to retry. */
const INVITES_RETRY =
  /40001|40P01|55P03|serializ|deadlock|optimistic|concurren|try again|retry|CannotAcquireLock/i;

const METADATA = ['eventType', 'aggregateType', 'aggregateId', 'correlationId', 'idempotencyKey'] as const;

/** The parts of a message that hold this text. */
function placesOf({ value, headers }: Send, text: string): string[] {
  return [
    ['the value', value.toString()],
    ...Object.entries(headers).map(([name, own]) => [`the header ${name}`, own]),
  ]
    .filter(([, content = '']) => content.toLowerCase().includes(text.toLowerCase()))
    .map(([place = '']) => place);
}

export const oddEventChecks: RelayCheck[] = [
  {
    id: 'relay/writers-meet',
    level: 'hardening',
    rule: 'Of two concurrent first appends to one aggregate, each commits, or fails with an error that invites a retry.',
    remedy: "Create an aggregate's own row with INSERT … ON CONFLICT, or number its events from a sequence.",
    async run(scenario) {
      const one = await scenario.worker();
      const other = await scenario.worker();
      const first = scenario.events.next('first');
      const second = scenario.events.next('second', { on: first });
      const meeting = scenario.scope.faults.arm(
        'circumstance',
        'an append while another to its aggregate is open',
      );
      await one.append([first], 'open');
      const rival = other.tryAppend([second]);
      await endsUnblocked(scenario, rival);
      meeting.strike(Number(!(await scenario.rows()).of(first)));
      await one.finish('commit');
      const error = await rival;
      demand(
        error === undefined || INVITES_RETRY.test(error),
        'the second of two first appends to commit, or to fail with an error that invites a retry',
        `it threw: ${excerpt(error ?? '')}`,
      );
      const again = error === undefined ? second : scenario.events.next('retry', { on: first });
      if (again !== second) await other.append([again]);
      await deliver(scenario, one, [first, again]);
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
      const twins = [
        scenario.events.next('failing-twin', { like: model }),
        scenario.events.next('twin-behind', { like: model, on: model }),
      ];
      for (const twin of twins) scenario.broker.fail(twin, 1);
      await worker.append([model, ...twins]);
      await deliver(scenario, worker, [model, ...twins]);
      const late = scenario.events.next('late-twin', { like: model, on: model });
      await worker.append([late]);
      await deliver(scenario, worker, [late]);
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
      const before = scenario.events.next('before');
      const unknown = scenario.events.next('unknown', { eventType: 'InventedInALaterRelease' });
      const others = scenario.events.several('after', 2);
      await worker.append([before]);
      const refusal = await worker.tryAppend([unknown]);
      await worker.append(others);
      if (refusal !== undefined) throw new LeftOut('append refuses an event type that it does not know');
      await deliverDespiteErrors(scenario, worker, [before, ...others], 'beside an event of an unknown type');
    },
  },
  {
    id: 'relay/metadata-on-retry',
    level: 'hardening',
    rule: "A reclaim and a retry by another worker have the first send's topic, key and metadata, each in the same place.",
    remedy: 'Store the metadata in the row, and build every send from the row alone.',
    async run(scenario) {
      const settings = scenario.leased(10);
      const writer = await scenario.worker(settings);
      const other = await scenario.worker(settings);
      const event = scenario.events.next('E');
      scenario.broker.fail(event, 2);
      await writer.append([event]);
      await strand(scenario, writer, event);
      await awaitLease(scenario, writer);
      await send(scenario, other, [event], 'after the in-flight timeout');
      await awaitRetries(scenario);
      await deliver(scenario, other, [event]);
      const traits = (sent: Send): Map<string, string> =>
        new Map([
          ['the topic', sent.topic],
          ['the key', sent.key?.toString() ?? 'none'],
          ...METADATA.map(
            (name) => [name, `in ${placesOf(sent, event[name]).sort().join(' and ') || 'no place'}`] as const,
          ),
        ]);
      const [first, ...later] = scenario.sendsOf(event).map(traits);
      demandFew(
        later.flatMap((own, index) =>
          [...own].flatMap(([name, value]) =>
            unless(
              value === first?.get(name),
              `${name} of send ${index + 2} to be as in the first: ${excerpt(first?.get(name) ?? '')}`,
              excerpt(value),
            ),
          ),
        ),
      );
    },
  },
];
