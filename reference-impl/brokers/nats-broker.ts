import { jetstream } from '@nats-io/jetstream';
import {
  connect,
  headers as natsHeaders,
  type MsgHdrs,
  type NodeConnectionOptions,
} from '@nats-io/transport-node';
import type { BrokerMessage, MessageBroker } from '../messaging/message-broker';
import { createBoundedSender, type Sender } from './bounded-sender';
import { KEY_HEADER, validateHeaders } from './headers';

export interface NatsOptions extends Omit<NodeConnectionOptions, 'reconnect' | 'timeout'> {
  /** Bounds one request. A send, with its connecting, has twice this. */
  readonly timeoutMs?: number;
}

/** The topic is the subject, which a JetStream stream must listen on. */
export function createNatsBroker({ timeoutMs = 10_000, ...server }: NatsOptions): MessageBroker & Sender {
  const sender = createBoundedSender('NATS', 2 * timeoutMs, async ({ signal, lost }) => {
    // A client that reconnects by itself buffers what is published meanwhile, and may send it long after.
    const connection = await connect({ ...server, reconnect: false, timeout: timeoutMs });
    const close = (): void => void connection.close().catch(() => undefined);
    if (signal.aborted) close();
    else signal.addEventListener('abort', close);
    void connection.closed().then((cause) => lost(new Error('The NATS connection closed.', { cause })));
    // Longer than the deadline, which also gives up the silent connection.
    const stream = jetstream(connection, { timeout: 3 * timeoutMs });
    return (message) => stream.publish(message.topic, message.value, { headers: headersOf(message) });
  });
  return { brokerId: 'nats', validate: (message) => void headersOf(message), ...sender };
}

function headersOf({ key, headers }: Omit<BrokerMessage, 'topic'>): MsgHdrs {
  const encodedKey = key ? Buffer.from(key).toString('base64') : null;
  validateHeaders(headers, encodedKey?.length ?? 0);
  const all = natsHeaders();
  for (const [name, value] of Object.entries(headers)) {
    if (value !== value.trim()) throw new Error(`NATS would drop the spaces around the header "${name}".`);
    all.set(name, value);
  }
  if (encodedKey !== null) all.set(KEY_HEADER, encodedKey);
  return all;
}
