import { randomUUID } from 'node:crypto';
import { connect, type ConfirmChannel, type Options } from 'amqplib';
import type { BrokerMessage, MessageBroker } from '../messaging/message-broker';
import { createBoundedSender, type Publish, type Sender } from './bounded-sender';
import { KEY_HEADER, validateHeaders } from './headers';

export interface RabbitmqOptions {
  readonly server: string | Options.Connect;
  /** Bounds one request. A send, with its connecting, has twice this. */
  readonly timeoutMs?: number;
}

/** The topic is the routing key on the default exchange, so it names a queue. */
export function createRabbitmqBroker({
  server,
  timeoutMs = 10_000,
}: RabbitmqOptions): MessageBroker & Sender {
  const sender = createBoundedSender('RabbitMQ', 2 * timeoutMs, async ({ signal, lost }) => {
    const socketOptions = { signal, timeout: timeoutMs, noDelay: true };
    const connection = await connect(server, socketOptions);
    connection.on('error', lost).on('close', () => lost(new Error('The RabbitMQ connection closed.')));
    const channel = await connection.createConfirmChannel();
    channel.on('error', lost).on('close', () => lost(new Error('The RabbitMQ channel closed.')));
    return publisherOn(channel);
  });
  return { brokerId: 'rabbitmq', validate, ...sender };
}

function validate({ key, headers }: Pick<BrokerMessage, 'key' | 'headers'>): void {
  validateHeaders(headers, key?.length ?? 0);
}

/** RabbitMQ confirms a message that reached no queue. Only the return that comes before the confirm tells. */
function publisherOn(channel: ConfirmChannel): Publish {
  const returned = new Set<unknown>();
  channel.on('return', ({ properties }) => returned.add(properties.messageId));
  return ({ topic, key, value, headers }: BrokerMessage) =>
    new Promise<void>((resolve, reject) => {
      validate({ key, headers });
      const messageId = randomUUID();
      const options = {
        messageId,
        mandatory: true,
        persistent: true,
        headers: { ...headers, ...(key && { [KEY_HEADER]: Buffer.from(key) }) },
      };
      channel.publish('', topic, Buffer.from(value), options, (error: unknown) => {
        if (returned.delete(messageId)) reject(new Error(`RabbitMQ has no queue "${topic}".`));
        else if (error) reject(new Error('RabbitMQ did not confirm the message.', { cause: error }));
        else resolve();
      });
    });
}
