import type { Broker } from '../broker';
import { serverProgram, servedBy } from '../server';

export const natsBroker: Broker = {
  packages: ['@nats-io/transport-node', '@nats-io/jetstream'],
  keyInHeader: true,
  nameEnding: '.Orders_v1',
  trimsHeaders: true,
  ...servedBy({
    name: 'nats',
    image: 'nats:2.10.24-alpine',
    defaultPort: 4222,
    urlStart: 'nats://',
    connect: async (url) => (await import('./nats-client')).NatsClient.connect(url),
    prepare: (container) => container.withCommand(['nats-server', '--jetstream']),
    plan: (directory, port) => ({
      command: [
        serverProgram('nats-server'),
        '--jetstream',
        `--store_dir=${directory}`,
        '--addr=127.0.0.1',
        `--port=${port}`,
      ],
    }),
  }),
};
