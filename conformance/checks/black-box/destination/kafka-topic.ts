import { randomUUID } from 'node:crypto';
import { ConfigResourceTypes, Kafka, logLevel, type Admin, type Consumer, type KafkaMessage } from 'kafkajs';
import { NotRun, SetupError } from '../../../harness/check';
import { kafka, kafkaAddress } from '../../../brokers/kafka/kafka-service';
import type { Services } from '../../../services/service';
import { undoOnExit } from '../../../services/undo-on-exit';
import { errorMessage } from '../../../support/error-message';
import { waitUntil } from '../../../support/waiting';
import { POISON_BYTES } from '../rig/event-source';
import type { Defer } from '../rig/open-rig';
import type { Destination, Entrance, Observers } from './destination';
import { KafkaGateway } from './kafka-gateway';

const TIMEOUT_MS = 60_000;
const SIZE_LIMIT = 'max.message.bytes';
/** The broker unpacks what a producer compressed, so that reading needs no codec. */
const UNCOMPRESSED = { name: 'compression.type', value: 'uncompressed' };

function clientOf(url: string): Kafka {
  const { host, port } = kafkaAddress(url);
  return new Kafka({
    clientId: 'outbox-conformance',
    brokers: [`${host}:${port}`],
    connectionTimeout: TIMEOUT_MS,
    retry: { initialRetryTime: 50, retries: 10 },
    logLevel: logLevel.NOTHING,
  });
}

export async function removeTopic(url: string, topic: string): Promise<void> {
  const admin = clientOf(url).admin();
  const gone = async (): Promise<boolean> => !(await admin.listTopics()).includes(topic);
  try {
    await admin.connect();
    await admin.deleteTopics({ topics: [topic], timeout: TIMEOUT_MS });
    await waitUntil(`the topic ${topic} to go`, gone, { timeoutMs: TIMEOUT_MS });
  } finally {
    await admin.disconnect();
  }
}

/** A topic made for one check. Only what a consumer of committed records reads from it counts as delivered. */
export class KafkaTopic implements Destination {
  private readonly nextOffsets = new Map<number, number>();

  static async open(
    services: Services,
    topic: string,
    partitions: number,
    observers: Observers,
    defer: Defer,
  ): Promise<KafkaTopic> {
    const { url } = await services.get(kafka);
    const client = clientOf(url);
    const admin = client.admin();
    defer(() => admin.disconnect());
    await admin.connect();
    const topics = [{ topic, numPartitions: partitions, configEntries: [UNCOMPRESSED] }];
    if (!(await admin.createTopics({ topics, waitForLeaders: false, timeout: TIMEOUT_MS })))
      throw new SetupError(
        `The topic ${topic} exists already, and the suite touches only topics that it creates.`,
      );
    const forget = undoOnExit(__filename, removeTopic, url, topic);
    defer(() => removeTopic(url, topic).finally(forget));

    // The group commits no offset, so the broker forgets it.
    const groupId = `outbox-conformance-${randomUUID()}`;
    const consumer = client.consumer({ groupId, maxWaitTimeInMs: 100, allowAutoTopicCreation: false });
    defer(() => consumer.disconnect());
    const destination = new KafkaTopic(url, topic, admin, observers, defer);
    await destination.follow(consumer);
    return destination;
  }

  private constructor(
    private readonly url: string,
    private readonly topic: string,
    private readonly admin: Admin,
    private readonly observers: Observers,
    private readonly defer: Defer,
  ) {}

  async entrance(from: number): Promise<Entrance> {
    const { gate, events } = this.observers;
    const proxy = await KafkaGateway.open(kafkaAddress(this.url), (request) =>
      gate.decide({ events: events.mentionedIn(request.toString('latin1')), from }),
    );
    this.defer(() => proxy.close());
    return { proxy, values: { kafkaBrokers: `${proxy.host}:${proxy.port}` } };
  }

  /** Poison is padded, so a low size limit has the broker itself refuse it. */
  async refuse(): Promise<() => Promise<void>> {
    await this.limitSize(POISON_BYTES / 2);
    return () => this.limitSize(POISON_BYTES * 4);
  }

  async catchUp(): Promise<void> {
    try {
      const ends = await this.admin.fetchTopicOffsets(this.topic);
      const reached = (): boolean =>
        ends.every(({ partition, high }) => (this.nextOffsets.get(partition) ?? 0) >= Number(high));
      await waitUntil('the end of the topic', reached, { timeoutMs: TIMEOUT_MS });
    } catch (error) {
      throw new NotRun(`The suite could not read ${this.topic} to its end: ${errorMessage(error)}`);
    }
  }

  private async follow(consumer: Consumer): Promise<void> {
    // A partition has no leader for a moment after it is made.
    const ready = (): Promise<unknown> => this.admin.fetchTopicOffsets(this.topic).catch(() => false);
    await waitUntil(`the leaders of ${this.topic}`, ready, { timeoutMs: TIMEOUT_MS });
    await consumer.connect();
    await consumer.subscribe({ topic: this.topic, fromBeginning: true });
    // Unlike the handler, this also hears of a batch that holds only transaction markers.
    consumer.on(consumer.events.END_BATCH_PROCESS, ({ payload }) =>
      this.advance(payload.partition, payload.lastOffset),
    );
    await consumer.run({
      autoCommit: false,
      eachBatch: ({ batch }) => {
        for (const message of batch.messages) this.receive(batch.partition, message);
        return Promise.resolve();
      },
    });
  }

  private receive(partition: number, { key, value, headers = {}, offset }: KafkaMessage): void {
    // After a rebalance the consumer starts over, which is no duplicate of the relay's. A tombstone is no event.
    if (!this.advance(partition, offset) || value === null) return;
    const { events, recorder } = this.observers;
    for (const message of events.recognize(value.toString(), [key, ...Object.values(headers)].join('\n')))
      recorder.message('delivery', { ...message, partition });
  }

  private advance(partition: number, offset: string): boolean {
    const isNew = Number(offset) >= (this.nextOffsets.get(partition) ?? 0);
    if (isNew) this.nextOffsets.set(partition, Number(offset) + 1);
    return isNew;
  }

  private async limitSize(bytes: number): Promise<void> {
    const topic = { type: ConfigResourceTypes.TOPIC, name: this.topic };
    const configEntries = [UNCOMPRESSED, { name: SIZE_LIMIT, value: String(bytes) }];
    await this.admin.alterConfigs({ validateOnly: false, resources: [{ ...topic, configEntries }] });
    const applied = async (): Promise<boolean> => {
      const { resources } = await this.admin.describeConfigs({
        includeSynonyms: false,
        resources: [{ ...topic, configNames: [SIZE_LIMIT] }],
      });
      return resources[0]?.configEntries[0]?.configValue === String(bytes);
    };
    await waitUntil('the size limit to apply', applied, { timeoutMs: TIMEOUT_MS });
  }
}
