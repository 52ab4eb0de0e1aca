import { Kafka, logLevel, Partitioners, type KafkaConfig } from 'kafkajs';
import type { KafkaSender } from './kafka-broker';

export interface KafkaJsSenderOptions extends Pick<KafkaConfig, 'clientId' | 'ssl' | 'sasl'> {
  /** Bootstrap servers, each as `host:port`. */
  readonly brokers: string[];
  /** Bounds one request. */
  readonly timeoutMs?: number;
}

const ALL_REPLICAS = -1;

/** Connects on the first send, so a broker that is down does not stop the service from starting. */
export function createKafkaJsSender({ timeoutMs = 10_000, ...config }: KafkaJsSenderOptions): KafkaSender {
  const kafka = new Kafka({
    clientId: 'outbox-relay',
    ...config,
    connectionTimeout: timeoutMs,
    requestTimeout: timeoutMs,
    logLevel: logLevel.NOTHING,
    retry: { retries: 1, initialRetryTime: 50 },
  });
  const producer = kafka.producer({
    // kafkajs can reuse a failed send's sequence number, and the broker would then drop a different record.
    idempotent: false,
    allowAutoTopicCreation: false,
    createPartitioner: Partitioners.DefaultPartitioner,
  });
  let closed = false;

  return {
    async send({ topic, key, value, headers }) {
      if (closed) throw new Error('The Kafka sender is closed.');
      await producer.connect();
      const record = { key: key && Buffer.from(key), value: Buffer.from(value), headers };
      await producer.send({ topic, acks: ALL_REPLICAS, timeout: timeoutMs, messages: [record] });
    },
    async close() {
      closed = true;
      await producer.disconnect();
    },
  };
}
