import { existsSync } from 'node:fs';
import path from 'node:path';
import { didYouMean } from '../support/did-you-mean';
import { NotRun, SetupError } from '../support/errors';
import type { Project } from '../support/project';
import { errorMessage } from '../support/error-message';
import type { Broker } from './broker';

const BUILT_IN = new Map<string, () => Promise<Broker>>([
  ['kafka', async () => (await import('./kafka/kafka-broker')).kafkaBroker],
  ['rabbitmq', async () => (await import('./rabbitmq/rabbitmq-broker')).rabbitmqBroker],
  ['nats', async () => (await import('./nats/nats-broker')).natsBroker],
  ['redis', async () => (await import('./redis/redis-broker')).redisBroker],
]);

export const BUILT_IN_BROKERS = [...BUILT_IN.keys()];

/** A built-in broker's name, or the absolute path of a broker module. `key` and `otherKinds` are for the error. */
export function locateBroker(
  setting: string,
  project: Project,
  key: string,
  otherKinds: string[] = [],
): string {
  if (BUILT_IN.has(setting)) return setting;
  const file = path.resolve(project.directory, setting);
  if (path.extname(file) && existsSync(file)) return file;
  const known = [...otherKinds, ...BUILT_IN_BROKERS];
  throw new SetupError(
    `${project.configFile}: ${key} is "${setting}", which is neither a built-in broker ` +
      `(${known.join(', ')}) nor a file.${didYouMean(setting, known)}`,
  );
}

export async function loadBroker(location: string): Promise<Broker> {
  const broker = await (BUILT_IN.get(location)?.() ?? loadBrokerModule(location));
  const { packages = [] } = broker;
  try {
    for (const name of packages) require.resolve(name);
  } catch {
    throw new NotRun(`This broker needs its client. Run: npm install --save-dev ${packages.join(' ')}`);
  }
  return broker;
}

async function loadBrokerModule(file: string): Promise<Broker> {
  const { loadModule } = await import('../support/load-module');
  const exported = (await loadModule(file).catch((error: unknown) => {
    throw new SetupError(`The broker module ${file} did not load: ${errorMessage(error)}`);
  })) as Partial<Broker> | undefined;
  const { service, defaultPort, connect } = exported ?? {};
  if (service?.name && typeof service.probe === 'function' && defaultPort && typeof connect === 'function')
    return exported as Broker;
  throw new SetupError(
    `${file} must export, as its default, { service: { name, probe }, defaultPort, connect }.`,
  );
}
