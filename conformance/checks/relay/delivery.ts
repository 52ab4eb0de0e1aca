import { demand } from '../../harness/check';
import { labels, uniqueToken, type TestEvent } from './scenario/events';
import type { TransactionEnd } from '../../driver/relay-protocol';
import type { RelayCheck, Scenario } from './scenario/scenario';
import { judge } from './judges/judge';
import { runDry, send } from './scripts/passes';
import { reclaimTour, tour } from './scripts/tour';

async function demandNoTrace(scenario: Scenario, events: readonly TestEvent[], why: string): Promise<void> {
  scenario.scope.judge();
  const rows = await scenario.rows();
  const stored = events.filter((event) => rows.of(event));
  demand(
    stored.length === 0,
    `no row for an event whose transaction ${why}`,
    `${labels(stored)} is in the outbox`,
  );
}

/** Holds one transaction open while a later one is committed and delivered. */
async function overtakeOpenTransaction(scenario: Scenario, end: TransactionEnd): Promise<void> {
  const relay = await scenario.worker();
  const writer = await scenario.worker();
  const slow = scenario.events.next('slow');
  const quick = scenario.events.next('quick');
  await writer.append([slow], 'open');
  await relay.append([quick]);
  await send(scenario, relay, [quick], 'while another transaction is open');
  await runDry(scenario, relay);
  await demandNoTrace(scenario, [slow], 'is still open');
  await writer.finish(end);
  if (end === 'commit') return send(scenario, relay, [slow], 'after its late commit');

  const later = [scenario.events.next('same-aggregate', { on: slow }), scenario.events.next('later')];
  await writer.append(later);
  await send(scenario, relay, later, 'after a late rollback');
  await runDry(scenario, writer);
  await demandNoTrace(scenario, [slow], 'rolled back');
}

export const deliveryChecks: RelayCheck[] = [
  {
    id: 'relay/committed-event-is-sent',
    level: 'required',
    rule: 'Every committed event is stored as PENDING and offered to the broker.',
    remedy:
      'Insert every event of an append, and claim PENDING rows until none is left. Put the event id in the value or a header.',
    async run(scenario) {
      const worker = await scenario.worker({ batchSize: 4 });
      const together = scenario.events.several('E', 9);
      const single = scenario.events.next('single');
      const sameAggregate = scenario.events.several('S', 3, { on: single });
      for (const events of [together, [single], sameAggregate]) await worker.append(events);
      const rows = await scenario.rows();
      for (const event of scenario.events.all) {
        demand(
          rows.status(event) === 'PENDING',
          `a PENDING row for ${event.label} after its commit`,
          rows.status(event),
        );
      }
      await send(scenario, worker, scenario.events.all, 'after its commit');
      await runDry(scenario, worker);
      const afterIdling = scenario.events.next('after-idling');
      await worker.append([afterIdling]);
      await send(scenario, worker, [afterIdling], 'after its commit');
      return judge(scenario);
    },
  },
  {
    id: 'relay/rolled-back-event-is-not-sent',
    level: 'required',
    rule: 'An event whose transaction rolled back is never offered to the broker.',
    remedy:
      "Append on the caller's connection, inside its transaction, and send only what a pass reads from the table.",
    async run(scenario) {
      const worker = await scenario.worker();
      const undone = scenario.events.several('undone', 3);
      const kept = scenario.events.next('kept');
      await worker.append(undone.slice(0, 1), 'rollback');
      await worker.append(undone.slice(1), 'rollback');
      await worker.append([kept]);
      await send(scenario, worker, [kept], 'after its commit');
      await runDry(scenario, worker);
      await demandNoTrace(scenario, undone, 'rolled back');
    },
  },
  {
    id: 'relay/own-payload',
    level: 'required',
    rule: "Each send carries its own event's payload, on a retry and a reclaim too, and one of 5 KB arrives whole.",
    remedy: 'Build each message from its own row. Do not share, cut or clear the payload.',
    async run(scenario) {
      const worker = await scenario.worker(scenario.leased());
      await tour(scenario, worker);
      await reclaimTour(scenario, worker);
      const ending = uniqueToken('end');
      const long = scenario.events.next('long', {
        members: `"description":"${'word '.repeat(1_000)}${ending}"`,
      });
      await worker.append([long]);
      await send(scenario, worker, [long], 'after its commit');
      const value = scenario.sendsOf(long)[0]?.value;
      demand(
        value?.includes(ending),
        `the whole 5 KB payload of ${long.label}`,
        `${value?.length ?? 0} bytes without its end`,
        'changed',
      );
      return judge(scenario);
    },
  },
  {
    id: 'relay/late-commit',
    level: 'required',
    rule: 'An event whose transaction commits after a later one was delivered is still sent, and not before.',
    remedy: 'Select rows by status. A cursor on an id or a time passes rows that commit late.',
    run: (scenario) => overtakeOpenTransaction(scenario, 'commit'),
  },
  {
    id: 'relay/late-rollback',
    level: 'required',
    rule: 'A transaction that rolls back late is never sent, and holds nothing up.',
    remedy: 'Select rows by status, and do not wait for a gap in a sequence to fill.',
    run: (scenario) => overtakeOpenTransaction(scenario, 'rollback'),
  },
];
