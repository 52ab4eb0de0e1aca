import { ConfigResourceTypes, Kafka, logLevel, PartitionAssigners, Partitioners } from 'kafkajs';
import type { Admin, Cluster, PartitionMetadata } from 'kafkajs';
import { times } from '../../support/times';
import { waitUntil } from '../../support/waiting';
import { addressOf, SIZE_LIMIT_BYTES } from '../broker';
import type { BrokerClient, Destination, DestinationKind } from '../broker';
import { oneAtATime } from '../../support/one-at-a-time';
import './codecs';
import './idle-timer';
import { TopicReader } from './topic-reader';

const TIMEOUT_MS = 30_000;

const TOPIC_SETTINGS: Partial<Record<DestinationKind, Record<string, string>>> = {
  'size-limited': { 'max.message.bytes': String(SIZE_LIMIT_BYTES) },
  // A compacted topic refuses a record with no key.
  refusing: { 'cleanup.policy': 'compact' },
};

const entriesOf = (settings: Record<string, string>) =>
  Object.entries(settings).map(([name, value]) => ({ name, value }));

/** Creates, reads and deletes topics. Reading joins no consumer group, so it leaves nothing behind. */
export class KafkaClient implements BrokerClient {
  /** Two first requests at once make kafkajs open two sockets, and forget one. */
  protected readonly inTurn = oneAtATime();
  protected readonly admin: Admin;
  protected readonly cluster: Cluster;

  static connect(url: string): Promise<KafkaClient> {
    return new KafkaClient(kafkaAt(url)).open();
  }

  protected constructor(kafka: Kafka) {
    [this.admin, this.cluster] = [kafka.admin(), clusterOf(kafka)];
  }

  protected async open(): Promise<this> {
    await Promise.all([this.admin.connect(), this.cluster.connect()]);
    return this;
  }

  /** Returns once every partition has a leader that answers. */
  async createDestination(
    topic: string,
    kind: DestinationKind = 'open',
    partitions?: number,
  ): Promise<Destination> {
    // The broker unpacks what a producer compressed, so that a size limit means the same for every producer.
    const settings = { 'compression.type': 'uncompressed', ...TOPIC_SETTINGS[kind] };
    const exists = async (): Promise<boolean> => kind !== 'unroutable' || this.exists(topic);
    const read = (reader = new TopicReader(this.cluster, topic)) => this.persist(() => reader.readNew());
    if (kind !== 'unroutable') {
      const numPartitions = partitions ?? (kind === 'open' ? 3 : 1);
      const topics = [{ topic, numPartitions, configEntries: entriesOf(settings) }];
      await this.admin.createTopics({ waitForLeaders: false, timeout: TIMEOUT_MS, topics });
      await read();
    }
    const follower = new TopicReader(this.cluster, topic);
    return {
      topic,
      oversizeBytes: kind === 'size-limited' ? 4 * SIZE_LIMIT_BYTES : undefined,
      read: async () => ((await exists()) ? read() : []),
      readNew: async () => ((await exists()) ? read(follower) : []),
      limitSize: (bytes) => this.configure(topic, { ...settings, 'max.message.bytes': String(bytes) }),
      remove: async () => {
        if (await exists()) await this.remove(topic);
      },
    };
  }

  async exists(topic: string): Promise<boolean> {
    return (await this.admin.listTopics()).includes(topic);
  }

  /** A node may be a moment behind the controller, so a failed request is tried again, unless it was not allowed. */
  protected persist<T extends object>(request: () => Promise<T>): Promise<T> {
    let failure: unknown;
    const attempt = () =>
      this.inTurn(async () => {
        // A node may have left or come back.
        if (failure) await this.cluster.refreshMetadata();
        return request();
      }).catch((error: unknown) => {
        failure = error;
        if (codeOf(error).includes('AUTHORIZATION')) throw error;
        return undefined;
      });
    return waitUntil('Kafka to answer', attempt, { timeoutMs: TIMEOUT_MS }).catch(() => {
      throw failure;
    });
  }

  /** Replaces every setting of the topic, and returns once the broker has them. */
  private async configure(name: string, settings: Record<string, string>): Promise<void> {
    const topic = { type: ConfigResourceTypes.TOPIC, name };
    const changed = [{ ...topic, configEntries: entriesOf(settings) }];
    await this.admin.alterConfigs({ validateOnly: false, resources: changed });
    const applied = async (): Promise<boolean | undefined> => {
      const asked = [{ ...topic, configNames: Object.keys(settings) }];
      const { resources } = await this.admin.describeConfigs({ includeSynonyms: false, resources: asked });
      return resources[0]?.configEntries.every((entry) => entry.configValue === settings[entry.configName]);
    };
    await waitUntil(`the settings of ${name} to apply`, applied, { timeoutMs: TIMEOUT_MS });
  }

  /** Returns once the name is free again. */
  private async remove(topic: string): Promise<void> {
    await this.admin.deleteTopics({ topics: [topic], timeout: TIMEOUT_MS });
    const gone = async (): Promise<boolean> => !(await this.exists(topic));
    await waitUntil(`the topic ${topic} to go`, gone, { timeoutMs: TIMEOUT_MS });
  }

  async close(): Promise<void> {
    await Promise.all([this.admin.disconnect(), this.cluster.disconnect()]);
  }
}

export const codeOf = (error: unknown): string => (error as { type?: string }).type ?? '';

/** Where the Java client's default partitioner puts a key. kafkajs's default hashes as that one does. */
export function javaPartition(key: Uint8Array, partitions: number): number {
  const partitionMetadata = times(partitions, (partitionId) => ({ partitionId }) as PartitionMetadata);
  const message = { key: Buffer.from(key), value: null };
  return Partitioners.DefaultPartitioner()({ topic: '', partitionMetadata, message });
}

export function kafkaAt(url: string): Kafka {
  const { host, port } = addressOf(url, 9092);
  return new Kafka({
    clientId: 'outbox-conformance',
    brokers: [`${host}:${port}`],
    connectionTimeout: TIMEOUT_MS,
    requestTimeout: TIMEOUT_MS,
    retry: { initialRetryTime: 25, retries: 8 },
    logLevel: logLevel.NOTHING,
  });
}

/** kafkajs shows its cluster, which can fetch without a group, only to a partition assigner. */
export function clusterOf(kafka: Kafka): Cluster {
  const seen: Cluster[] = [];
  kafka.consumer({
    groupId: 'never-joined',
    allowAutoTopicCreation: false,
    partitionAssigners: [
      (parts) => {
        seen.push(parts.cluster);
        return PartitionAssigners.roundRobin(parts);
      },
    ],
  });
  if (!seen[0]) throw new Error('This version of kafkajs does not show its cluster.');
  return seen[0];
}
