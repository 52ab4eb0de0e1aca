import net from 'node:net';
import tls from 'node:tls';
import { Kafka, logLevel, type ISocketFactory, type KafkaConfig } from 'kafkajs';
import type { Run } from '../core/ports';
import type { BrokerMessage } from '../messaging/message-broker';
import { createBoundedSender } from './bounded-sender';
import type { KafkaSender } from './kafka-broker';
import { batching, partitioner, type Parcel } from './kafkajs-batches';
import './kafkajs-idle-timer';

export interface KafkaJsSenderOptions extends Pick<KafkaConfig, 'clientId' | 'ssl' | 'sasl'> {
  /** Bootstrap servers, each as `host:port`. */
  readonly brokers: string[];
  /** Bounds one request. A send, with its connecting and its one retry, has three times this. */
  readonly timeoutMs?: number;
}

const ALL_REPLICAS = -1;

/** Connects on the first send, so a broker that is down does not stop the service from starting. */
export function createKafkaJsSender({ timeoutMs = 10_000, ...config }: KafkaJsSenderOptions): KafkaSender {
  const sender = createBoundedSender<Parcel>('Kafka', 3 * timeoutMs, async ({ signal, retire }) => {
    const producer = new Kafka({
      clientId: 'outbox-relay',
      ...config,
      socketFactory: socketsUntil(signal),
      connectionTimeout: timeoutMs,
      requestTimeout: timeoutMs,
      logLevel: logLevel.NOTHING,
      retry: { retries: 1, initialRetryTime: 50 },
    }).producer({
      // kafkajs gives a failed send's sequence number to the next record. The broker takes that record
      // for a repeat, acknowledges it and drops it.
      idempotent: false,
      allowAutoTopicCreation: false,
      createPartitioner: partitioner,
    });
    signal.addEventListener('abort', () => void producer.disconnect().catch(() => undefined));
    await producer.connect();
    const send = batching((topic, messages) =>
      producer.send({ topic, acks: ALL_REPLICAS, timeout: timeoutMs, messages }),
    );
    return (parcel) =>
      send(parcel).catch((error: unknown) => {
        // kafkajs keeps a connection that has gone silent, and a missing topic whose look-up was cut. Either fails every later send.
        retire();
        throw error;
      });
  });
  const inOrder = async (run: Run<BrokerMessage>): Promise<number> => {
    const parcel = parcelOf(run);
    await sender.send(parcel);
    return parcel.records.length;
  };
  const send = (message: BrokerMessage): Promise<void> => inOrder([message]).then(() => undefined);
  return { send: Object.assign(send, { inOrder }), close: () => sender.close() };
}

/** Kafka stores records all or none only within a partition, so the parcel ends where the topic or key changes. */
function parcelOf(run: Run<BrokerMessage>): Parcel {
  const [first] = run;
  const records = [];
  for (const { topic, key, value, headers } of run) {
    const isSameKey = key && first.key && Buffer.compare(key, first.key) === 0;
    if (records.length > 0 && !(topic === first.topic && isSameKey)) break;
    records.push({ key: key && Buffer.from(key), value: Buffer.from(value), headers });
  }
  return { topic: first.topic, records };
}

/** A kafkajs producer reconnects for a retry even after `disconnect`, and would send a record that was given up. */
function socketsUntil(signal: AbortSignal): ISocketFactory {
  return ({ host, port, ssl, onConnect }) => {
    signal.throwIfAborted();
    const address = { host, port, signal };
    // The type says that `ssl` is always there, but without TLS it is not.
    const socket = (ssl as typeof ssl | undefined)
      ? tls.connect({ ...address, servername: net.isIP(host) ? undefined : host, ...ssl }, onConnect)
      : net.connect(address, onConnect);
    return socket.setKeepAlive(true, 60_000).setNoDelay(true);
  };
}
