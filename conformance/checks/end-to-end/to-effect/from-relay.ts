import { kafka } from '../../../brokers/kafka/kafka-service';
import type { WorkerOptions } from '../../../driver/worker';
import type { Check } from '../../../harness/check';
import type { Subject } from '../../../harness/suite';
import type { ConsumerRig } from '../../consumer/rig/rig';
import type { Settings } from '../../consumer/settings';
import type { EventOptions, TestEvent } from '../../relay/scenario/events';
import { RelaySession } from '../../relay/scenario/relay-session';
import type { Scenario } from '../../relay/scenario/scenario';
import { rejecting } from '../../relay/scenario/scripted-broker';
import type { Send } from '../../relay/scenario/transcript';
import { awaitLease, deliver } from '../../relay/scripts/drain';
import { refuseMark } from '../../relay/scripts/interruptions';
import { riding } from '../riding';
import { readableBy, withConsumer } from './line';

interface Line {
  readonly scenario: Scenario;
  readonly consumer: ConsumerRig;
}

export const relayToEffect: Check<Line> = {
  id: 'end-to-end/relay-to-effect',
  level: 'required',
  rule: "With the relay's own messages, a committed event has one effect and a rolled-back one none, through a failed mark, a tie and a kill of the consumer.",
  remedy:
    "Run the relay's checks and the consumer's. If both pass, the consumer cannot read the relay's envelope.",
  async run({ scenario, consumer }) {
    const member = await consumer.start();
    const sequences = new Map<TestEvent | undefined, number>();
    const next = (name: string, options: EventOptions = {}): TestEvent => {
      const event = scenario.events.next(name, options);
      const sequence = (sequences.get(options.on) ?? 0) + 1;
      sequences.set(event, sequence);
      return Object.assign(event, readableBy(consumer.parts.settings.message, event, sequence));
    };
    const rolledBack = next('rolled-back');
    // One partition, so that the topic's order is the order of arrival whatever key the relay uses.
    const forward = async ({ event, key, value, headers }: Send): Promise<void> => {
      const owed = (event && event !== rolledBack ? [event] : []).map((one) => ({
        id: one.eventId,
        label: one.label,
        aggregate: one.aggregateId,
        sequence: sequences.get(one),
      }));
      await consumer.publishRecords(0, [{ key, value, headers }], owed);
    };
    scenario.broker.otherwise(forward);
    const worker = await scenario.worker(scenario.leased(10));
    scenario.outlastsLease = true;
    await worker.append([rolledBack], 'rollback');

    const first = next('first');
    const second = next('second', { on: first, micros: first.micros });
    const tied = [first, second, next('third', { on: second })];
    const failsOnce = rejecting(({ nth }) => nth === 1, { rest: forward });
    scenario.broker.answer(first, failsOnce);
    await worker.append(tied);
    await deliver(worker, tied);

    const unmarked = next('unmarked');
    await worker.append([unmarked]);
    await refuseMark(worker, unmarked, 'PUBLISHED', 'statement', forward);
    await consumer.drain();
    await member.kill();
    await consumer.bringUp(member);
    await awaitLease(worker);
    await deliver(worker, [unmarked]);
    return consumer.conclude();
  },
};

export function relayToEffectSubject(relay: WorkerOptions, settings: Settings): Subject<Line> {
  return {
    kind: 'end-to-end',
    name: `relay to ${settings.name}`,
    checks: [relayToEffect],
    async open(run) {
      const service = await run.services.get(kafka);
      return riding<Scenario, Line>(await RelaySession.open(relay, 1, run), (check, scope) => ({
        ...check,
        run: (scenario) =>
          withConsumer({ settings, run, scope, service }, (consumer) => check.run({ scenario, consumer })),
      }));
    },
  };
}
