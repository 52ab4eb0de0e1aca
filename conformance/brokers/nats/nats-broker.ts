import { startContainer } from '../../services/containers';
import { startLocalServer } from '../../services/local';
import type { Broker } from '../broker';
import { serverProgram } from '../server-program';
import { whenReady } from '../when-ready';

const PORT = 4222;

const connect = async (url: string) => (await import('./nats-client')).NatsClient.connect(url);

async function probe(url: string): Promise<string> {
  const client = await connect(url);
  const { version } = client;
  await client.close();
  return version;
}

export const natsBroker: Broker = {
  defaultPort: PORT,
  packages: ['@nats-io/transport-node', '@nats-io/jetstream'],
  keyInHeader: true,
  nameEnding: '.Orders_v1',
  trimsHeaders: true,
  connect,
  service: {
    name: 'nats',
    probe,
    container: {
      image: 'nats:2.10.24-alpine',
      async start(image) {
        const { GenericContainer } = await import('testcontainers');
        const container = new GenericContainer(image)
          .withCommand(['nats-server', '--jetstream'])
          .withExposedPorts(PORT);
        return startContainer(container, (started) =>
          whenReady(`nats://${started.getHost()}:${started.getMappedPort(PORT)}`, probe),
        );
      },
    },
    local: {
      needs: 'nats-server',
      start: () =>
        startLocalServer({
          name: 'nats',
          probe,
          plan: ({ directory, port }) => ({
            command: [
              serverProgram('nats-server'),
              ...['--jetstream', '--store_dir', directory, '--addr', '127.0.0.1', '--port', String(port)],
            ],
            url: `nats://127.0.0.1:${port}`,
          }),
        }),
    },
  },
};
