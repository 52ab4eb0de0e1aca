import { reject } from './scenario/scripted-broker';
import { SECOND_MICROS, type TestEvent } from './scenario/events';
import type { RelayCheck } from './scenario/scenario';
import { judge } from './judges/judge';
import { gateHolds } from './judges/sends';
import { drain } from './scripts/drain';
import { runDry, send } from './scripts/passes';

/** Ids that a careless comparison takes for the first. */
const SIMILAR_IDS = ['order-1a', 'order-1A', 'order-1', 'order-1a0', 'order-01a', 'order-1_'] as const;

export const gateEdgeChecks: RelayCheck[] = [
  {
    id: 'relay/fifo-past-finished-rows',
    level: 'required',
    rule: 'A row waits for every earlier open row of its aggregate, whatever PUBLISHED or DEAD rows lie before or between.',
    remedy: 'Look for any earlier open row, not only at the nearest or the oldest one.',
    async run(scenario) {
      const worker = await scenario.worker({ maxAttempts: 2 });
      const at = (name: string, second: number, on?: TestEvent): TestEvent =>
        scenario.events.next(name, { on, micros: second * SECOND_MICROS });
      const finished = [
        at('published-before', 0),
        at('published-between', 2),
        at('dead-before', 0),
        at('dead-between', 2),
      ];
      for (const event of finished.slice(2)) scenario.broker.fail(event);
      await worker.append(finished);
      await drain(scenario, worker);

      const heads = finished.map((on) => at('head', 1, on));
      for (const head of heads) scenario.broker.fail(head);
      await worker.append([...heads, ...finished.map((on) => at('follower', 3, on))]);
      // A DEAD row may block its aggregate, so only the other heads are owed a send.
      await send(scenario, worker, heads.slice(0, 2));
      await runDry(scenario, worker);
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
        const uuids = scenario.events.several('E', 2);
        await worker.append(uuids);
        await send(scenario, worker, uuids, 'while another aggregate is in backoff');
        return { summary: 'the relay takes only UUIDs as aggregate ids' };
      }
      await send(scenario, worker, events, 'while an aggregate with a similar id is in backoff');
      return judge(scenario);
    },
  },
];
