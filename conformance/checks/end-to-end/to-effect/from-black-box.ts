import { createHash } from 'node:crypto';
import { kafkaCluster } from '../../../brokers/kafka/cluster/cluster-service';
import { kafka } from '../../../brokers/kafka/kafka-service';
import type { Check } from '../../../harness/check';
import { leftOutWhen } from '../../../harness/needs';
import type { Subject } from '../../../harness/suite';
import { HistoryIndex } from '../../../history/history-index';
import { eventually } from '../../../support/waiting';
import type { Settings as RelaySettings } from '../../black-box/config/settings';
import { randomRun } from '../../black-box/random-run/random-run';
import type { Rig as RelayRig } from '../../black-box/rig/rig';
import type { ConsumerRig } from '../../consumer/rig/rig';
import type { Settings } from '../../consumer/settings';
import { riding } from '../riding';
import { FAULT_KINDS, strikeConsumer } from './consumer-faults';
import { readableBy, withConsumer } from './line';

interface Line {
  readonly relay: RelayRig;
  readonly consumer: ConsumerRig;
}

interface Facts {
  readonly relay: RelaySettings;
  readonly consumer: Settings;
}

const GAPS = "a random run's rollbacks would leave gaps in {{sequence}}";
/** The consumer's faults are spread over this part of the events, so that the last still meets traffic. */
const FAULTED_PART = 0.8;

/** As in the consumer's own checks, an aggregate's id is a UUID. */
const uuidOf = (name: string): string =>
  createHash('sha256')
    .update(name)
    .digest('hex')
    .replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');

/** The consumer owes an effect for whatever the relay has put on the topic. The relay's history judges that. */
async function passOn({ relay, consumer }: Line): Promise<void> {
  const { receiver, log } = relay.parts;
  await receiver.catchUp();
  const index = new HistoryIndex(log.entries);
  for (const [, { type, event = '', partition = 0 }] of index.messages()) {
    const record = index.events.get(event);
    if (record && type === 'delivery') consumer.announce([{ ...record.event, role: undefined }], partition)();
  }
  // What may yet arrive is not owed, and not invented either.
  for (const { event, deliveredAt } of index.events.values())
    if (deliveredAt.length === 0) consumer.announce([{ ...event, role: 'probe' }], 0, 0)();
}

export const blackBoxToEffect: Check<Line, Facts> = {
  id: 'end-to-end/black-box-to-effect',
  level: 'required',
  seconds: 60,
  needs: [
    leftOutWhen(({ relay }) => relay.destination.kind !== 'kafka' && "the relay's destination is not Kafka"),
    leftOutWhen(({ relay }) => !!relay.application && 'the application makes its own events'),
    leftOutWhen(({ consumer }) => consumer.promises.ordering === 'sequence' && GAPS),
  ],
  rule: 'Under random faults of the writers, the relay, the broker and the consumer, a committed event has one effect and no other has any.',
  remedy:
    "Run the relay's checks and the consumer's. If both pass, the consumer cannot read the relay's envelope.",
  async run(line) {
    const { relay, consumer } = line;
    const { events, log, settings } = relay.parts;
    const { message, promises } = consumer.parts.settings;
    let serial = 0;
    events.dress = (plain) => {
      const event = { ...plain, aggregateId: uuidOf(plain.aggregateId) };
      return { ...event, ...readableBy(message, event, ++serial) };
    };
    await consumer.launch();
    if (promises.instances === 'several') await consumer.launch();

    const size = settings.randomRun;
    const faults = Math.max(FAULT_KINDS, Math.round(size.faults / 2));
    let state: 'running' | 'done' | 'failed' = 'running';
    const running = Promise.resolve(randomRun.run(relay));
    running.then(
      () => (state = 'done'),
      () => (state = 'failed'),
    );
    const strike = async (): Promise<void> => {
      for (let count = 0; count < faults; count++) {
        const due = (FAULTED_PART * size.events * (count + 0.5)) / faults;
        await eventually(() => state !== 'running' || (serial >= due && log.outstanding.size > 0), Infinity);
        if (state !== 'failed') await strikeConsumer(consumer, count, size.longestFaultMs);
      }
    };
    const striking = strike();
    await Promise.allSettled([running, striking]);
    await passOn(line);
    const relayed = (await running)?.summary ?? '';
    await striking;
    return consumer.finish(`${relayed}; ${faults} faults of the consumer`);
  },
};

export function blackBoxToEffectSubject(relay: RelaySettings, consumer: Settings): Subject<Line> {
  // Where the relay keeps no order, an aggregate's events may lie in several partitions.
  const ordering = relay.promises.ordering === 'none' ? 'none' : consumer.promises.ordering;
  const settings = { ...consumer, promises: { ...consumer.promises, ordering } };
  // The consumer may be unable to read any other topic.
  const topic = relay.destination.topic ?? consumer.topic;
  const relaySettings = { ...relay, concurrency: 1, destination: { ...relay.destination, topic } };
  return {
    kind: 'end-to-end',
    name: `${relay.name} to ${consumer.name}`,
    checks: [blackBoxToEffect],
    facts: { relay, consumer } satisfies Facts,
    async open(run) {
      const { BlackBoxSession } = await import('../../black-box/session');
      const session = await BlackBoxSession.open(relaySettings, run, [randomRun]);
      return riding<RelayRig, Line>(session, (check, scope) => ({
        ...randomRun,
        id: check.id,
        async run(rig) {
          const { nodes, topic } = rig.parts.receiver;
          const service = await run.services.get(nodes ? kafkaCluster : kafka);
          return withConsumer({ settings, run, scope, service, topic }, (consumer) =>
            check.run({ relay: rig, consumer }),
          );
        },
      }));
    },
  };
}
