import { RedisProxy } from '../../faults/redis-proxy';
import { startContainer } from '../../services/containers';
import { startLocalServer } from '../../services/local';
import type { Broker } from '../broker';
import { serverProgram } from '../server-program';
import { whenReady } from '../when-ready';

const PORT = 6379;
/** The smallest size limit that Redis takes, so that a check can pass it. */
const SETTINGS = ['--save', '', '--proto-max-bulk-len', '1mb'];

const connect = async (url: string) => (await import('./redis-client')).RedisClient.connect(url);

async function probe(url: string): Promise<string> {
  const client = await connect(url);
  return client.version().finally(() => client.close());
}

export const redisBroker: Broker = {
  defaultPort: PORT,
  packages: ['ioredis'],
  keyInHeader: true,
  nameEnding: '.Orders_v1',
  startProxy: (target) => RedisProxy.start(target),
  // A default user with no password accepts any.
  defaultLogin: { username: 'default' },
  connect,
  service: {
    name: 'redis',
    probe,
    container: {
      image: 'redis:7.4.2',
      async start(image) {
        const { GenericContainer } = await import('testcontainers');
        const container = new GenericContainer(image)
          .withCommand(['redis-server', ...SETTINGS])
          .withExposedPorts(PORT);
        return startContainer(container, (started) =>
          whenReady(`redis://${started.getHost()}:${started.getMappedPort(PORT)}`, probe),
        );
      },
    },
    local: {
      needs: 'redis-server',
      start: () =>
        startLocalServer({
          name: 'redis',
          probe,
          plan: ({ port }) => ({
            command: [
              serverProgram('redis-server'),
              '--bind',
              '127.0.0.1',
              '--port',
              String(port),
              ...SETTINGS,
            ],
            url: `redis://127.0.0.1:${port}`,
          }),
        }),
    },
  },
};
