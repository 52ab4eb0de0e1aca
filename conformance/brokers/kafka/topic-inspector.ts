import type { ConnectionOptions } from 'node:tls';
import { ConfigResourceTypes, Kafka, logLevel, type Broker, type SASLOptions } from 'kafkajs';
import { errorMessage } from '../../support/error-message';
import { clusterOf } from './kafka-client';

export type Login =
  | { mechanism: 'plain' | 'scram-sha-256' | 'scram-sha-512'; username: string; password: string }
  | { mechanism: 'oauthbearer'; token: string; extensions?: Record<string, string> };

export interface ClusterAccess {
  /** Each is `host:port`. */
  readonly brokers: readonly string[];
  readonly tls?: ConnectionOptions;
  readonly login?: Login;
  readonly timeoutMs: number;
}

/** What the broker said, or the name of the error that it gave instead. */
export type Answer<T> = { readonly value: T } | { readonly refusal: string };

export interface TopicFacts {
  /** How many replicas each partition has. */
  readonly replicas: Answer<readonly number[]>;
  readonly settings: Answer<Readonly<Record<string, string | null>>>;
}

const METADATA = 3;
/** The first version in which a client can say that it wants no topic created. */
const SAFE_METADATA = 4;

/**
 * Describes topics, and can do nothing else. It asks the first broker that answers and no other, so that a login goes
 * only to an address that the user gave.
 */
export async function inspectTopics(
  access: ClusterAccess,
  topics: readonly string[],
): Promise<Map<string, TopicFacts>> {
  const failures: string[] = [];
  for (const address of access.brokers) {
    try {
      return await inspectAt(address, access, topics);
    } catch (error) {
      failures.push(`${address}: ${errorMessage(error)}`);
      // Another try with a wrong password could only get the account locked.
      if (error instanceof Error && error.name === 'KafkaJSSASLAuthenticationError') break;
    }
  }
  throw new Error(failures.join('; '));
}

async function inspectAt(
  address: string,
  { tls, login, timeoutMs }: ClusterAccess,
  topics: readonly string[],
): Promise<Map<string, TopicFacts>> {
  const cluster = clusterOf(
    new Kafka({
      clientId: 'outbox-conformance',
      brokers: [address],
      ssl: tls,
      sasl: login && saslOf(login),
      connectionTimeout: timeoutMs,
      authenticationTimeout: timeoutMs,
      requestTimeout: timeoutMs,
      retry: { retries: 0 },
      // KAFKAJS_LOG_LEVEL outranks the level, and the log would quote a login.
      logLevel: logLevel.NOTHING,
      logCreator: () => () => undefined,
    }),
  );
  try {
    await cluster.connect();
    const broker = (cluster as unknown as { brokerPool: { seedBroker: Broker } }).brokerPool.seedBroker;
    const { versions } = broker as unknown as { versions: Partial<Record<number, { maxVersion: number }>> };
    if ((versions[METADATA]?.maxVersion ?? 0) < SAFE_METADATA)
      throw new Error('The broker is so old that asking about a topic could create it.');
    const facts = new Map<string, TopicFacts>();
    // One at a time, since kafkajs gives up a whole reply for one topic's error.
    for (const topic of topics)
      facts.set(topic, {
        replicas: await answerOf(replicasOf(broker, topic)),
        settings: await answerOf(settingsOf(broker, topic)),
      });
    return facts;
  } finally {
    await cluster.disconnect();
  }
}

function saslOf(login: Login): SASLOptions {
  if (login.mechanism !== 'oauthbearer') return login;
  // kafkajs sends the extensions, though its types do not say so.
  const bearer = { value: login.token, extensions: login.extensions };
  return { mechanism: login.mechanism, oauthBearerProvider: () => Promise.resolve(bearer) };
}

async function replicasOf(broker: Broker, topic: string): Promise<number[]> {
  const { topicMetadata } = await broker.metadata([topic]);
  const partitions = topicMetadata.flatMap(({ partitionMetadata }) => partitionMetadata);
  return partitions.toSorted((a, b) => a.partitionId - b.partitionId).map(({ replicas }) => replicas.length);
}

async function settingsOf(broker: Broker, name: string): Promise<Record<string, string | null>> {
  const admin = broker as unknown as Pick<ReturnType<Kafka['admin']>, 'describeConfigs'>;
  const topic = { type: ConfigResourceTypes.TOPIC, name };
  const { resources } = await admin.describeConfigs({ includeSynonyms: false, resources: [topic] });
  const entries = resources.flatMap(({ configEntries }) => configEntries);
  return Object.fromEntries(entries.map(({ configName, configValue }) => [configName, configValue]));
}

/** An error of the protocol is about that topic. Any other is about the connection. */
function answerOf<T>(asking: Promise<T>): Promise<Answer<T>> {
  return asking.then(
    (value) => ({ value }),
    (error: unknown) => {
      const { name, type } = error as { name?: string; type?: string };
      if (name === 'KafkaJSServerDoesNotSupportApiKey') return { refusal: 'UNSUPPORTED_VERSION' };
      if (name === 'KafkaJSProtocolError' && type) return { refusal: type };
      throw error;
    },
  );
}
