// A sample Kafka adapter, around the reference's sender. Put the sender that your service uses in its place.
import type { Adapter, AdapterSettings } from 'outbox-conformance';
import { createKafkaJsSender } from 'outbox-conformance/reference/kafkajs';

export default function createAdapter({ host, port, timeoutMs, credentials }: AdapterSettings): Adapter {
  const sender = createKafkaJsSender({
    brokers: [`${host}:${port}`],
    sasl: credentials && { mechanism: 'plain', ...credentials },
    timeoutMs,
  });

  return {
    brokerId: 'kafka',
    // It must resolve only once the broker has acknowledged the message.
    send: ({ topic, key, value, headers }) => sender.send({ topic, key, value, headers }),
    close: () => sender.close(),
  };
}
