import { randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { findProgram, freePort } from '../../services/local';
import type { Broker } from '../broker';
import { serverProgram, servedBy } from '../server';

const LOGIN = { name: 'outbox', password: randomBytes(12).toString('hex') };

/** `guest` serves adapters that take no login. The other user has a password that a leak check can look for. */
const USERS = [{ name: 'guest', password: 'guest' }, LOGIN];
const ALL_RIGHTS = { configure: '.*', write: '.*', read: '.*' };
const DEFINITIONS = JSON.stringify({
  vhosts: [{ name: '/' }],
  users: USERS.map((user) => ({ ...user, tags: '' })),
  permissions: USERS.map(({ name }) => ({ user: name, vhost: '/', ...ALL_RIGHTS })),
});
const IN_CONTAINER = 'load_definitions = /etc/rabbitmq/definitions.json\nloopback_users.guest = false\n';

async function plan(directory: string, port: number) {
  const file = (name: string): string => path.join(directory, name);
  const settings = [
    `listeners.tcp.1 = 127.0.0.1:${port}`,
    `load_definitions = ${file('definitions.json')}`,
    'log.console = true',
    'log.file = false',
  ];
  await writeFile(file('definitions.json'), DEFINITIONS);
  await writeFile(file('rabbitmq.conf'), `${settings.join('\n')}\n`);
  // Debian's command on PATH is a wrapper that switches to the system's own user and directories.
  const program = findProgram('/usr/lib/rabbitmq/bin/rabbitmq-server') ?? serverProgram('rabbitmq-server');
  // Keeps the node away from the files and the ports of any RabbitMQ that the machine has.
  const env = {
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
  // Erlang would start its port mapper as a daemon. Started here, it is in the server's process group.
  return { command: ['sh', '-c', 'epmd & exec "$0"', program], env };
}

export const rabbitmqBroker: Broker = {
  packages: ['amqplib'],
  keyInHeader: true,
  nameEnding: '.Orders_v1',
  defaultLogin: { username: 'guest', password: 'guest' },
  // For each of these the broker closes the channel. Only the last reaches an adapter that has one fixed exchange.
  refusals: {
    'a send to an exchange that does not exist': { kind: 'undeclared' },
    'a send to an exchange that may not be written': { kind: 'forbidden' },
    'a send with a malformed CC header': { kind: 'refusing', headers: { CC: 'not a list' } },
  },
  ...servedBy({
    name: 'rabbitmq',
    image: 'rabbitmq:4.0.5',
    defaultPort: 5672,
    urlStart: `amqp://${LOGIN.name}:${LOGIN.password}@`,
    connect: async (url) => (await import('./rabbitmq-client')).RabbitmqClient.connect(url),
    prepare: (container) =>
      container.withCopyContentToContainer([
        { target: '/etc/rabbitmq/definitions.json', content: DEFINITIONS },
        { target: '/etc/rabbitmq/conf.d/90-outbox-conformance.conf', content: IN_CONTAINER },
      ]),
    plan,
  }),
};
