import { demand } from '../../harness/check';
import { SECOND_MICROS, type TestEvent } from './scenario/events';
import type { RelayCheck, Scenario } from './scenario/scenario';
import { judge } from './judges/judge';
import { gateHolds } from './judges/sends';
import { awaitLease, awaitRetries } from './scripts/drain';
import { deliverInOrder, withEachBatchSize } from './scripts/in-order';
import { awaitStall, endsUnblocked, holdSend, marking, strand } from './scripts/interruptions';
import { passThatSends, runDry, send } from './scripts/passes';

const OVERTAKING_MS = 100;
const GATE_REMEDY =
  'Claim a row only when its aggregate has no PENDING, IN_FLIGHT or FAILED row with an earlier occurred_at.';

function aggregate(scenario: Scenario): [TestEvent, TestEvent, TestEvent] {
  const head = scenario.events.next('A');
  return [head, scenario.events.next('B', { on: head }), scenario.events.next('C', { on: head })];
}

export const orderingChecks: RelayCheck[] = [
  {
    id: 'relay/fifo-behind-pending',
    level: 'required',
    rule: 'Pending rows of one aggregate are sent one at a time, oldest first.',
    remedy: GATE_REMEDY,
    run: (scenario) =>
      withEachBatchSize(scenario, async (worker) => {
        const events = aggregate(scenario);
        // A follower that is claimed already may be on its way, however slowly.
        scenario.broker.answer(events[0], ({ rows }) =>
          scenario.scope.watch(
            'a send that overtakes an open one',
            OVERTAKING_MS * (rows.status(events[1]) === 'IN_FLIGHT' ? 20 : 1),
            () => scenario.sendsOf(events[1]).length > 0,
          ),
        );
        // A batch that holds the whole aggregate goes on past a failure.
        scenario.broker.fail(events[1], 1);
        await worker.append(events);
        await deliverInOrder(scenario, worker);
      }),
  },
  {
    id: 'relay/fifo-behind-failed',
    level: 'required',
    rule: 'A later event waits while an earlier one of its aggregate is in backoff, or is due again.',
    remedy: GATE_REMEDY,
    run: (scenario) =>
      withEachBatchSize(scenario, async (worker) => {
        const [head, ...followers] = aggregate(scenario);
        scenario.broker.fail(head, 2);
        await worker.append([head]);
        await send(scenario, worker, [head]);
        await worker.append(followers);
        await runDry(scenario, worker);
        await deliverInOrder(scenario, worker);
      }),
  },
  {
    id: 'relay/fifo-behind-in-flight',
    level: 'required',
    rule: 'While one worker sends the head of an aggregate, another leaves the rows behind it and serves other aggregates.',
    remedy: `${GATE_REMEDY} Hold no lock during a send.`,
    async run(scenario) {
      const owner = await scenario.worker({ batchSize: 1 });
      const other = await scenario.worker({ batchSize: 1 });
      const events = aggregate(scenario);
      const elsewhere = scenario.events.next('elsewhere');
      await owner.append(events);
      const open = await holdSend(scenario, owner, events[0]);
      const work = (async () => {
        await other.append([elsewhere]);
        await runDry(scenario, other);
        judge(scenario, gateHolds);
        if (scenario.sendsOf(elsewhere).length === 0)
          await send(scenario, other, [elsewhere], 'while another aggregate is in flight');
      })();
      const unblocked = await endsUnblocked(scenario, work, { patient: true });
      demand(
        unblocked,
        `${elsewhere.label} to be sent while another aggregate is in flight`,
        'the second worker waited on a database lock',
      );
      await open.finish();
      await deliverInOrder(scenario, other);
    },
  },
  {
    id: 'relay/fifo-behind-expired',
    level: 'required',
    rule: 'A row whose claim has run out still holds back the rows behind it, through its reclaim and its retries.',
    remedy: `${GATE_REMEDY} An expired claim is still IN_FLIGHT.`,
    run: (scenario) =>
      withEachBatchSize(
        scenario,
        async (worker) => {
          const [head, ...followers] = aggregate(scenario);
          scenario.broker.fail(head, 3);
          await worker.append([head]);
          await strand(scenario, worker, head);
          await worker.append(followers);
          await awaitLease(scenario, worker);
          await deliverInOrder(scenario, worker);
        },
        scenario.leased(20),
      ),
  },
  {
    id: 'relay/fifo-behind-locked-head',
    level: 'required',
    rule: 'Skipping a row that another worker has locked does not let the row behind it through.',
    remedy: 'Test the gate against the whole table, not against the rows that SKIP LOCKED leaves.',
    async run(scenario) {
      const owner = await scenario.worker({ batchSize: 1 });
      const other = await scenario.worker({ batchSize: 1 });
      const faults = await scenario.writeFaults();
      const events = aggregate(scenario);
      await owner.append(events);
      await faults.stall(marking('IN_FLIGHT', [events[0]], 'commit'), 'a claim that waits at its commit', {
        hint: 'No claim of the head came to its commit.',
      });
      const claim = Promise.allSettled([passThatSends(scenario, owner, events[0])]);
      await awaitStall(scenario, claim);
      const rival = other.tryPass();
      await endsUnblocked(scenario, rival, { alreadyWaiting: 1 });
      await faults.lift();
      await Promise.all([claim, rival]);
      await deliverInOrder(scenario, other);
    },
  },
  {
    id: 'relay/fifo-follows-occurred-at',
    level: 'required',
    rule: 'Order within an aggregate is that of occurredAt, whatever the order of appending.',
    remedy:
      "Store the event's own occurredAt and gate on it, not on an id, a sequence or the time of the insert.",
    run: (scenario) =>
      withEachBatchSize(scenario, async (worker) => {
        const at = (second: number, on?: TestEvent): TestEvent =>
          scenario.events.next(`at-${second}`, { on, micros: second * SECOND_MICROS });
        const first = at(3);
        await worker.append([first]);
        await worker.append([at(1, first), at(4, first), at(0, first)]);
        await worker.append([at(2, first)]);
        await deliverInOrder(scenario, worker);
      }),
  },
  {
    id: 'relay/fifo-holds-retries',
    level: 'required',
    rule: 'A failed or expired row also waits for an earlier event that was appended after it.',
    remedy: 'Apply the gate to every kind of due row, not to PENDING rows alone.',
    async run(scenario) {
      const worker = await scenario.worker(scenario.leased(20));
      for (const state of ['failed', 'expired']) {
        const earlier = scenario.events.next('earlier');
        const later = scenario.events.next(state, { on: earlier });
        scenario.broker.fail(later, 1);
        scenario.broker.fail(earlier, 2);
        await worker.append([later]);
        if (state === 'failed') await send(scenario, worker, [later]);
        else await strand(scenario, worker, later);
        await worker.append([earlier]);
        await awaitRetries(scenario);
        await deliverInOrder(scenario, worker);
      }
    },
  },
  {
    id: 'relay/other-aggregates-do-not-wait',
    level: 'required',
    rule: 'Rows that wait behind one aggregate do not hold up another, even when they would fill the batch.',
    remedy: 'Compare rows of the same aggregate only, and apply the gate before the LIMIT.',
    async run(scenario) {
      const worker = await scenario.worker({ batchSize: 2, maxAttempts: 20, retryDelayMs: 600_000 });
      for (const state of ['failed', 'in-flight']) {
        const head = scenario.events.next(state);
        scenario.broker.fail(head);
        await worker.append([head]);
        if (state === 'failed') await send(scenario, worker, [head]);
        else await strand(scenario, worker, head);
        const blocked = scenario.events.several('blocked', 25, { on: head });
        const elsewhere = scenario.events.next('elsewhere');
        await worker.append([...blocked, elsewhere]);
        await send(scenario, worker, [elsewhere], `while the head of another aggregate is ${state}`);
      }
    },
  },
  {
    id: 'relay/equal-timestamps-are-all-sent',
    level: 'required',
    rule: 'No row waits for ever on an equal timestamp.',
    remedy: 'Gate with a strict less-than, or break ties by a unique column.',
    run: (scenario) =>
      withEachBatchSize(scenario, async (worker) => {
        const first = scenario.events.next('tied');
        const tied = scenario.events.several('tied', 3, { on: first, micros: first.micros });
        scenario.broker.fail(first, 1);
        await worker.append([first, ...tied.slice(0, 2)]);
        await worker.append([...tied.slice(2), scenario.events.next('later', { on: first })]);
        await deliverInOrder(scenario, worker);
      }),
  },
];
