import Redis from 'ioredis';
import { NotRun } from '../../support/errors';
import type { BrokerClient, Destination, DestinationKind } from '../broker';
import { messageOfEntry } from './stream-entry';

const LARGEST_PROBE_BYTES = 4 * 1024 * 1024;

/** A destination is a stream whose key is the topic. */
export class RedisClient implements BrokerClient {
  static async connect(url: string): Promise<RedisClient> {
    const redis = new Redis(url, { lazyConnect: true, retryStrategy: () => null, commandTimeout: 30_000 });
    // `connect` rejects with "Connection is closed"; the reason comes as an event.
    let reason: unknown;
    redis.on('error', (error) => (reason = error));
    await redis.connect().catch((error: unknown) => {
      throw reason ?? error;
    });
    return new RedisClient(redis);
  }

  private constructor(private readonly redis: Redis) {}

  async version(): Promise<string> {
    return /redis_version:(\S+)/.exec(await this.redis.info('server'))?.[1] ?? 'unknown';
  }

  async createDestination(topic: string, kind: DestinationKind): Promise<Destination> {
    const { redis } = this;
    const oversizeBytes = kind === 'size-limited' ? (await this.sizeLimit()) + 1024 : undefined;
    if (kind === 'refusing') await redis.set(topic, 'not a stream');
    // Trimming to nothing leaves an empty stream, which NOMKSTREAM needs.
    else if (kind !== 'unroutable') await redis.xadd(topic, 'MAXLEN', 0, '*', 'created', '');
    let lastRead = '0';
    return {
      topic,
      oversizeBytes,
      async read() {
        if ((await redis.type(topic)) !== 'stream') return [];
        return (await redis.xrangeBuffer(topic, '-', '+')).map(([, fields]) => messageOfEntry(fields));
      },
      async readNew() {
        const entries = await redis.xrangeBuffer(topic, `(${lastRead}`, '+');
        lastRead = String(entries.at(-1)?.[0] ?? lastRead);
        return entries.map(([, fields]) => messageOfEntry(fields));
      },
      remove: () => redis.del(topic),
    };
  }

  async exists(topic: string): Promise<boolean> {
    return (await this.redis.exists(topic)) > 0;
  }

  close(): Promise<void> {
    this.redis.disconnect();
    return Promise.resolve();
  }

  /** Redis has one limit for the whole server, which is not the suite's to change. */
  private async sizeLimit(): Promise<number> {
    const reply: unknown = await this.redis.config('GET', 'proto-max-bulk-len').catch(() => []);
    const limit = Number(Object.values(Object(reply) as object).at(-1));
    if (limit <= LARGEST_PROBE_BYTES) return limit;
    throw new NotRun(
      'No message of a practical size is too large for this Redis. Start it with --proto-max-bulk-len 1mb, and allow CONFIG GET.',
    );
  }
}
