import Redis, { type RedisOptions } from 'ioredis';
import type { BrokerMessage, MessageBroker } from '../messaging/message-broker';
import { createBoundedSender, type Sender } from './bounded-sender';

export interface RedisStreamsOptions extends Pick<
  RedisOptions,
  'host' | 'port' | 'username' | 'password' | 'db' | 'tls'
> {
  /** Bounds one request. A send, with its connecting, has twice this. */
  readonly timeoutMs?: number;
}

/** The topic is the key of a stream, which must exist: a mistyped topic would make one that nobody reads. */
export function createRedisBroker({
  timeoutMs = 10_000,
  ...server
}: RedisStreamsOptions): MessageBroker & Sender {
  const sender = createBoundedSender('Redis', 2 * timeoutMs, async ({ signal, lost }) => {
    const redis = new Redis({
      ...server,
      lazyConnect: true,
      connectTimeout: timeoutMs,
      disconnectTimeout: 0,
      enableOfflineQueue: false,
      retryStrategy: () => null,
    });
    redis.on('error', (error) => lost(withoutCommand(error)));
    redis.on('end', () => lost(new Error('The Redis connection closed.')));
    signal.addEventListener('abort', () => redis.disconnect());
    await redis.connect();
    return async (message) => {
      const id = await redis
        .xadd(message.topic, 'NOMKSTREAM', '*', ...fieldsOf(message))
        .catch((error: unknown) => {
          throw withoutCommand(error);
        });
      if (id === null) throw new Error(`Redis has no stream "${message.topic}".`);
    };
  });
  return { brokerId: 'redis', ...sender };
}

function fieldsOf({ key, value, headers }: BrokerMessage): (string | Buffer)[] {
  return [
    ...['value', Buffer.from(value)],
    ...(key ? ['key', Buffer.from(key)] : []),
    ...Object.entries(headers).flatMap(([name, text]) => [`header:${name}`, text]),
  ];
}

/** An ioredis error carries its command, whose arguments are the payload or the password. */
function withoutCommand(error: unknown): Error {
  return new Error(`Redis: ${error instanceof Error ? error.message : 'the command failed'}`);
}
