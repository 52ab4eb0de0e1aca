// A sample Kafka adapter. Replace its body with the sender that your service uses.
import { Kafka, logLevel, Partitioners } from 'kafkajs';
import type { Adapter, AdapterSettings } from 'outbox-conformance';

export default async function createAdapter(settings: AdapterSettings): Promise<Adapter> {
  const { host, port, timeoutMs, credentials } = settings;
  const producer = new Kafka({
    brokers: [`${host}:${port}`],
    sasl: credentials && { mechanism: 'plain', ...credentials },
    connectionTimeout: timeoutMs,
    requestTimeout: timeoutMs,
    retry: { retries: 1, initialRetryTime: 50 },
    logLevel: logLevel.NOTHING,
  }).producer({
    allowAutoTopicCreation: false,
    createPartitioner: Partitioners.DefaultPartitioner,
    retry: { retries: 1, initialRetryTime: 50 },
  });
  await producer.connect();

  return {
    brokerId: 'kafka',
    async send({ topic, key, value, headers }) {
      const message = { key: key && Buffer.from(key), value: Buffer.from(value), headers };
      await producer.send({ topic, messages: [message], acks: -1, timeout: timeoutMs });
    },
    close: () => producer.disconnect(),
  };
}
