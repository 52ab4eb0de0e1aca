import { demand, type Check } from '../../harness/check';
import { impose } from '../../harness/wire-faults';
import { TRAIT_REMEDY } from '../relay/r0-traits';
import type { TestEvent } from '../relay/scenario/events';
import type { Scenario } from '../relay/scenario/scenario';
import { rejecting } from '../relay/scenario/scripted-broker';
import { awaitLease, deliver, deliverDespiteErrors, deliverNew } from '../relay/scripts/drain';
import { refuseMark } from '../relay/scripts/interruptions';
import { passThatSends, runDry, send } from '../relay/scripts/passes';
import type { KafkaLine } from './kafka-line';

export interface EndToEnd {
  readonly scenario: Scenario;
  readonly kafka: KafkaLine;
}

export const END_TO_END_CHECKS: readonly Check<EndToEnd>[] = [
  {
    id: 'end-to-end/committed-events-are-stored',
    level: 'required',
    rule: 'Kafka ends up with every committed event, in the order of its aggregate, and with no rolled-back one.',
    remedy: "Run the relay checks and the adapter's certification: one of them names the cause.",
    async run({ scenario, kafka }) {
      const worker = await scenario.worker({ maxAttempts: 10 });
      const head = scenario.events.next('A');
      const followers = scenario.events.several('A', 3, { on: head });
      const committed = [head, ...followers, ...scenario.events.several('B', 4)];
      const failsOnce = rejecting(({ nth }) => nth === 1, { rest: kafka.forward });
      scenario.broker.answer(head, failsOnce);
      await worker.append([scenario.events.next('rolled-back')], 'rollback');
      await worker.append(committed);
      await deliver(worker, committed);
      await kafka.readBack();
      return { summary: `${committed.length} events read back` };
    },
  },
  {
    id: 'end-to-end/outage-loses-nothing',
    level: 'required',
    rule: 'An event sent while Kafka is unreachable is not PUBLISHED, and is stored once Kafka is back.',
    remedy: "Let the adapter's error reach the relay, so that the row is retried.",
    async run({ scenario, kafka }) {
      const worker = await scenario.worker({ maxAttempts: 10 });
      await deliverNew(worker, 'before');
      const cut = impose(scenario.scope, kafka.proxy, 'cut', 'an outage of Kafka', {
        hint: 'The adapter had no connection through the proxy.',
      });
      const during = await worker.commit('during');
      const { after } = await passThatSends(worker, during);
      kafka.proxy.restore();
      cut.confirm();
      const status = after.status(during);
      demand(status !== 'PUBLISHED', `row ${during.label} not to be PUBLISHED during the outage`, status);
      await deliver(worker, [during]);
      await kafka.readBack();
    },
  },
  {
    id: 'end-to-end/duplicate-after-mark-failure',
    level: 'trait',
    r0: 'stored-twice',
    rule: 'When the mark fails after Kafka has acknowledged a record, the reclaim stores it a second time.',
    remedy: `Consumers must tolerate duplicates: see docs/consumer.md. ${TRAIT_REMEDY}`,
    async run({ scenario, kafka }) {
      const worker = await scenario.worker(scenario.leased(10));
      scenario.outlastsLease = true;
      const event = await worker.commit('E');
      await refuseMark(worker, event, 'PUBLISHED', 'statement', kafka.forward);
      await awaitLease(worker);
      await deliverDespiteErrors(worker, [event], 'after its mark failed');
      return { trait: (await kafka.readBack()).length > 1 ? 'stored-twice' : 'stored-once' };
    },
  },
  {
    id: 'end-to-end/overtaking-on-tie',
    level: 'trait',
    r0: 'overtakes',
    rule: 'When the first of two events with equal occurred_at fails once, Kafka stores the second before it.',
    remedy: TRAIT_REMEDY,
    async run({ scenario, kafka }) {
      const retryDelayMs = scenario.clock.durations.leaseMs;
      const worker = await scenario.worker({ maxAttempts: 10, retryDelayMs });
      const first = scenario.events.next('first');
      const pair = [first, scenario.events.next('second', { on: first, micros: first.micros })];
      // The relay may start with either. That one fails for as long as the other could pass it.
      const leader = (): TestEvent | undefined => scenario.transcript.sends[0]?.event;
      scenario.broker.otherwise(rejecting(({ event }) => event === leader(), { rest: kafka.forward }));
      await worker.append(pair);
      await runDry(worker);
      if (!leader()) await send(worker, [first]);
      scenario.broker.otherwise(kafka.forward);
      await deliver(worker, pair);
      const [storedFirst] = await kafka.readBack();
      return { trait: storedFirst === leader() ? 'keeps-order' : 'overtakes' };
    },
  },
];
