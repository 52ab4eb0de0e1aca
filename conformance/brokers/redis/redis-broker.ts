import { RedisProxy } from '../../faults/redis-proxy';
import type { Broker } from '../broker';
import { serverProgram, servedBy } from '../server';

/** The smallest size limit that Redis takes, so that a check can pass it. */
const SETTINGS = ['--save', '', '--proto-max-bulk-len', '1mb'];

export const redisBroker: Broker = {
  packages: ['ioredis'],
  keyInHeader: true,
  nameEnding: '.Orders_v1',
  startProxy: (target) => RedisProxy.start(target),
  // A default user with no password accepts any.
  defaultLogin: { username: 'default' },
  ...servedBy({
    name: 'redis',
    image: 'redis:7.4.2',
    defaultPort: 6379,
    urlStart: 'redis://',
    connect: async (url) => (await import('./redis-client')).RedisClient.connect(url),
    prepare: (container) => container.withCommand(['redis-server', ...SETTINGS]),
    plan: (_, port) => ({
      command: [serverProgram('redis-server'), '--bind', '127.0.0.1', '--port', String(port), ...SETTINGS],
    }),
  }),
};
