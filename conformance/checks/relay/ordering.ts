import { demand } from '../../harness/check';
import { judge } from './judges/judge';
import { gateHolds } from './judges/sends';
import { SECOND_MICROS, type EventOptions, type TestEvent } from './scenario/events';
import type { RelayWorker } from './scenario/relay-worker';
import type { RelayCheck, Scenario } from './scenario/scenario';
import { reject } from './scenario/scripted-broker';
import { awaitLease, awaitRetries, drain } from './scripts/drain';
import { deliverInOrder, withEachBatchSize } from './scripts/in-order';
import { awaitStall, endsUnblocked, faultWrites, holdSend, strandNew } from './scripts/interruptions';
import { passThatSends, runDry, send, sendNew } from './scripts/passes';

const OVERTAKING_MS = 100;
const GATE_REMEDY =
  'Claim a row only when its aggregate has no PENDING, IN_FLIGHT or FAILED row with an earlier occurred_at.';

const atSecond =
  ({ events }: Scenario) =>
  (name: string, second: number, options?: EventOptions) =>
    events.next(name, { ...options, micros: second * SECOND_MICROS });

function aggregate(scenario: Scenario): [TestEvent, TestEvent, TestEvent] {
  const head = scenario.events.next('A');
  return [head, scenario.events.next('B', { on: head }), scenario.events.next('C', { on: head })];
}

/** Ids that a careless comparison takes for the first. */
const SIMILAR_IDS = ['order-1a', 'order-1A', 'order-1', 'order-1a0', 'order-01a', 'order-1_'] as const;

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
        await deliverInOrder(worker);
      }),
  },
  {
    id: 'relay/fifo-behind-failed',
    level: 'required',
    rule: 'A later event waits while an earlier one of its aggregate is in backoff, or is due again.',
    remedy: GATE_REMEDY,
    run: (scenario) =>
      withEachBatchSize(scenario, async (worker) => {
        const head = await sendNew(worker, 'A', { fails: 2 });
        await scenario.leap();
        await worker.commitSeveral('B', 2, { on: head });
        await runDry(worker);
        await deliverInOrder(worker);
      }),
  },
  {
    id: 'relay/fifo-behind-in-flight',
    level: 'required',
    rule: 'While one worker sends the head of an aggregate, another leaves the rows behind it and serves other aggregates.',
    remedy: `${GATE_REMEDY} Hold no lock during a send.`,
    async run(scenario) {
      const [owner, other] = await scenario.pair({ batchSize: 1 });
      const events = aggregate(scenario);
      const elsewhere = scenario.events.next('elsewhere');
      await owner.append(events);
      const open = await holdSend(owner, events[0]);
      const work = (async () => {
        await other.append([elsewhere]);
        await runDry(other);
        judge(scenario, gateHolds);
        if (scenario.sendsOf(elsewhere).length === 0)
          await send(other, [elsewhere], 'while another aggregate is in flight');
      })();
      const unblocked = await endsUnblocked(scenario, work, { patient: true });
      const expected = `${elsewhere.label} to be sent while another aggregate is in flight`;
      demand(unblocked, expected, 'the second worker waited on a database lock');
      await open.finish();
      await deliverInOrder(other);
    },
  },
  {
    id: 'relay/fifo-behind-expired',
    level: 'required',
    rule: 'A row whose claim has run out still holds back the rows behind it, through its reclaim and its retries.',
    remedy: `${GATE_REMEDY} An expired claim is still IN_FLIGHT.`,
    async run(scenario) {
      const play = async (worker: RelayWorker): Promise<void> => {
        await worker.commitSeveral('B', 2, { on: await strandNew(worker, 'A', { fails: 3 }) });
        await awaitLease(worker);
        await deliverInOrder(worker);
      };
      await withEachBatchSize(scenario, play, scenario.leased(20));
    },
  },
  {
    id: 'relay/fifo-behind-locked-head',
    level: 'required',
    rule: 'Skipping a row that another worker has locked does not let the row behind it through.',
    remedy: 'Test the gate against the whole table, not against the rows that SKIP LOCKED leaves.',
    async run(scenario) {
      const [owner, other] = await scenario.pair({ batchSize: 1 });
      const faults = await scenario.writeFaults();
      const events = aggregate(scenario);
      await owner.append(events);
      await faultWrites(scenario, 'stall', ['IN_FLIGHT', 'commit'], [events[0]]);
      const claim = Promise.allSettled([passThatSends(owner, events[0])]);
      await awaitStall(scenario, claim);
      const rival = other.tryPass();
      await endsUnblocked(scenario, rival, { alreadyWaiting: 1 });
      await faults.lift();
      await Promise.all([claim, rival]);
      await deliverInOrder(other);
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
        const at = atSecond(scenario);
        const on = at('at-3', 3);
        await worker.append([on]);
        for (const seconds of [[1, 4, 0], [2]])
          await worker.append(seconds.map((second) => at(`at-${second}`, second, { on })));
        await deliverInOrder(worker);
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
        const earlier = scenario.events.next('earlier', { fails: 2 });
        await (state === 'failed' ? sendNew : strandNew)(worker, state, { on: earlier, fails: 1 });
        await worker.append([earlier]);
        await awaitRetries(scenario);
        await deliverInOrder(worker);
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
        const head = await (state === 'failed' ? sendNew : strandNew)(worker, state, { fails: Infinity });
        const blocked = scenario.events.several('blocked', 25, { on: head });
        const elsewhere = scenario.events.next('elsewhere');
        await worker.append([...blocked, elsewhere]);
        await send(worker, [elsewhere], `while the head of another aggregate is ${state}`);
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
        const first = scenario.events.next('tied', { fails: 1 });
        const tied = scenario.events.several('tied', 3, { on: first, micros: first.micros });
        await worker.append([first, ...tied.slice(0, 2)]);
        await worker.append([...tied.slice(2), scenario.events.next('later', { on: first })]);
        await deliverInOrder(worker);
      }),
  },
  {
    id: 'relay/fifo-past-finished-rows',
    level: 'required',
    rule: 'A row waits for every earlier open row of its aggregate, whatever PUBLISHED or DEAD rows lie before or between.',
    remedy: 'Look for any earlier open row, not only at the nearest or the oldest one.',
    async run(scenario) {
      const worker = await scenario.worker({ maxAttempts: 2 });
      const at = atSecond(scenario);
      const finished = [at('published-before', 0), at('published-between', 2)];
      finished.push(at('dead-before', 0, { fails: Infinity }), at('dead-between', 2, { fails: Infinity }));
      await worker.append(finished);
      await drain(worker);

      const heads = finished.map((on) => at('head', 1, { on, fails: Infinity }));
      await worker.append([...heads, ...finished.map((on) => at('follower', 3, { on }))]);
      // A DEAD row may block its aggregate, so only the other heads are owed a send.
      await send(worker, heads.slice(0, 2));
      await runDry(worker);
      return judge(scenario, gateHolds);
    },
  },
  {
    id: 'relay/similar-aggregates-do-not-wait',
    level: 'required',
    rule: 'Aggregates whose ids differ only in case, length or one character do not wait for each other.',
    remedy: 'Compare aggregate ids exactly.',
    async run(scenario) {
      const worker = await scenario.worker({ maxAttempts: 20, retryDelayMs: 600_000 });
      const events = SIMILAR_IDS.map((aggregateId) => scenario.events.next(aggregateId, { aggregateId }));
      scenario.broker.otherwise(reject);
      if ((await worker.tryAppend(events)) !== undefined) {
        // The other checks append UUIDs, so this refusal is about the form of the ids.
        const uuids = await worker.commitSeveral('E', 2);
        await send(worker, uuids, 'while another aggregate is in backoff');
        return { summary: 'the relay takes only UUIDs as aggregate ids' };
      }
      await send(worker, events, 'while an aggregate with a similar id is in backoff');
      return judge(scenario);
    },
  },
];
