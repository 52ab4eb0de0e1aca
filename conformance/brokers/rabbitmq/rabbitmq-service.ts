import { randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { startContainer } from '../../services/containers';
import { findProgram, freePort, startLocalServer, type ServerPlan } from '../../services/local';
import type { ServiceDefinition } from '../../services/service';
import { serverProgram } from '../server-program';
import { whenReady } from '../when-ready';

export const RABBITMQ_PORT = 5672;
const USER = 'outbox';

/** `guest` serves adapters that take no login. The other user has a password that a leak check can look for. */
function definitions(password: string): string {
  const users = [
    { name: 'guest', password: 'guest', tags: '' },
    { name: USER, password, tags: '' },
  ];
  const permissions = users.map(({ name }) => ({
    user: name,
    vhost: '/',
    configure: '.*',
    write: '.*',
    read: '.*',
  }));
  return JSON.stringify({ vhosts: [{ name: '/' }], users, permissions });
}

const newPassword = (): string => randomBytes(12).toString('hex');

async function localPlan(directory: string, port: number): Promise<ServerPlan> {
  const password = newPassword();
  const file = (name: string): string => path.join(directory, name);
  const settings = [
    `listeners.tcp.1 = 127.0.0.1:${port}`,
    `load_definitions = ${file('definitions.json')}`,
    'log.console = true',
    'log.file = false',
  ];
  await writeFile(file('definitions.json'), definitions(password));
  await writeFile(file('rabbitmq.conf'), `${settings.join('\n')}\n`);
  // Debian's command on PATH is a wrapper that switches to the system's own user and directories.
  const program = findProgram('/usr/lib/rabbitmq/bin/rabbitmq-server') ?? serverProgram('rabbitmq-server');
  return {
    // Erlang would start its port mapper as a daemon. Started here, it is in the server's process group.
    command: ['sh', '-c', 'epmd & exec "$0"', program],
    url: `amqp://${USER}:${password}@127.0.0.1:${port}`,
    env: await isolation(directory),
  };
}

/** Keeps the node away from the files and the ports of any RabbitMQ that the machine has. */
async function isolation(directory: string): Promise<NodeJS.ProcessEnv> {
  const file = (name: string): string => path.join(directory, name);
  return {
    HOME: directory,
    ERL_EPMD_ADDRESS: '127.0.0.1',
    ERL_EPMD_PORT: String(await freePort()),
    RABBITMQ_DIST_PORT: String(await freePort()),
    RABBITMQ_NODENAME: 'outbox@localhost',
    RABBITMQ_CONF_ENV_FILE: file('rabbitmq-env.conf'),
    RABBITMQ_CONFIG_FILE: file('rabbitmq.conf'),
    RABBITMQ_ADVANCED_CONFIG_FILE: file('advanced.config'),
    RABBITMQ_ENABLED_PLUGINS_FILE: file('enabled_plugins'),
    RABBITMQ_MNESIA_BASE: file('data'),
    RABBITMQ_LOG_BASE: file('log'),
    // Schedulers that spin while idle would starve the adapters on a small machine.
    RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS:
      '+sbwt none +sbwtdcpu none +sbwtdio none -kernel inet_dist_use_interface {127,0,0,1}',
  };
}

export function rabbitmqService(probe: ServiceDefinition['probe']): ServiceDefinition {
  return {
    name: 'rabbitmq',
    probe,
    container: {
      image: 'rabbitmq:4.0.5',
      async start(image) {
        const { GenericContainer } = await import('testcontainers');
        const password = newPassword();
        const settings = 'load_definitions = /etc/rabbitmq/definitions.json\nloopback_users.guest = false\n';
        const container = new GenericContainer(image)
          .withExposedPorts(RABBITMQ_PORT)
          .withCopyContentToContainer([
            { target: '/etc/rabbitmq/definitions.json', content: definitions(password) },
            { target: '/etc/rabbitmq/conf.d/90-outbox-conformance.conf', content: settings },
          ]);
        return startContainer(container, (started) =>
          whenReady(
            `amqp://${USER}:${password}@${started.getHost()}:${started.getMappedPort(RABBITMQ_PORT)}`,
            probe,
          ),
        );
      },
    },
    local: {
      needs: 'rabbitmq-server',
      start: () =>
        startLocalServer({
          name: 'rabbitmq',
          probe,
          plan: ({ directory, port }) => localPlan(directory, port),
        }),
    },
  };
}
