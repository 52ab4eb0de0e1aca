import type { TransactionEnd } from '../../driver/relay-protocol';
import { demand } from '../../harness/check';
import { judge } from './judges/judge';
import { labels, uniqueToken, type TestEvent } from './scenario/events';
import type { RelayCheck, Scenario } from './scenario/scenario';
import { runDry, send, sendNew } from './scripts/passes';
import { reclaimTour, tour } from './scripts/tour';

const BULK = 1_001;

async function demandNoTrace(scenario: Scenario, events: readonly TestEvent[], why: string): Promise<void> {
  scenario.scope.judge();
  const rows = await scenario.rows();
  const stored = events.filter((event) => rows.of(event));
  const expected = `no row for an event whose transaction ${why}`;
  demand(stored.length === 0, expected, `${labels(stored.slice(0, 3))} is in the outbox`);
}

/** Holds one transaction open while a later one is committed and delivered. */
async function overtakeOpenTransaction(scenario: Scenario, end: TransactionEnd): Promise<void> {
  const [relay, writer] = await scenario.pair();
  const slow = scenario.events.next('slow');
  await writer.append([slow], 'open');
  await scenario.leap();
  await sendNew(relay, 'quick', { when: 'while another transaction is open' });
  await runDry(relay);
  await demandNoTrace(scenario, [slow], 'is still open');
  await writer.finish(end);
  if (end === 'commit') return send(relay, [slow], 'after its late commit');

  const later = [scenario.events.next('same-aggregate', { on: slow }), scenario.events.next('later')];
  await writer.append(later);
  await send(relay, later, 'after a late rollback');
  await runDry(writer);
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
      await worker.commitSeveral('E', 9);
      await worker.commitSeveral('S', 3, { on: await worker.commit('single') });
      const rows = await scenario.rows();
      for (const event of scenario.events.all) rows.demand(event, 'be', 'PENDING', 'after its commit');
      await send(worker, scenario.events.all, 'after its commit');
      await runDry(worker);
      await sendNew(worker, 'after-idling', { when: 'after its commit' });
      return judge(scenario);
    },
  },
  {
    id: 'relay/rolled-back-event-is-not-sent',
    level: 'required',
    rule: 'An event whose transaction rolled back is never offered to the broker, unless a retry commits it.',
    remedy:
      "Append on the caller's connection, inside its transaction, remember nothing outside it, and send only what a pass reads from the table.",
    async run(scenario) {
      const worker = await scenario.worker();
      const undone = scenario.events.several('undone', 3);
      await worker.append(undone.slice(0, 1), 'rollback');
      await worker.append(undone.slice(1), 'rollback');
      // So many may take a path of their own, or be refused.
      await worker.tryAppend(scenario.events.several('bulk', BULK), 'rollback');
      await runDry(worker);
      await demandNoTrace(scenario, scenario.events.all, 'rolled back');
      const retried = undone.splice(0, 1);
      await worker.append(retried);
      await send(worker, retried, 'after its transaction was retried');
      await runDry(worker);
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
      await tour(worker);
      await reclaimTour(worker);
      const ending = uniqueToken('end');
      const members = `"description":"${'word '.repeat(1_000)}${ending}"`;
      const long = await sendNew(worker, 'long', { members, when: 'after its commit' });
      const value = scenario.sendsOf(long)[0]?.value;
      const observed = `${value?.length ?? 0} bytes without its end`;
      demand(value?.includes(ending), `the whole 5 KB payload of ${long.label}`, observed, 'changed');
      return judge(scenario);
    },
  },
  {
    id: 'relay/late-commit',
    level: 'required',
    rule: 'An event whose transaction commits after a later one was delivered is still sent, and not before.',
    remedy:
      'Select rows by status. A cursor on an id or a time passes rows that commit late, however far it looks back.',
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
