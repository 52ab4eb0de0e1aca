import { randomBytes } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { freePort, startLocalServer } from './local';
import { findJava, mavenClasspath } from './maven';
import type { RunningService } from './service';

export const KAFKA_VERSION = '4.1.2';

export type KafkaSettings = Record<string, string | number | boolean>;

export const kafkaClasspath = (): Promise<string> =>
  mavenClasspath([`org.apache.kafka:kafka_2.13:${KAFKA_VERSION}`, 'org.slf4j:slf4j-simple:1.7.36']);

/** For a single broker whose data is thrown away, in a container too. */
export const throwawaySettings = {
  'auto.create.topics.enable': false,
  'group.initial.rebalance.delay.ms': 0,
  'offsets.topic.num.partitions': 1,
  'offsets.topic.replication.factor': 1,
  'transaction.state.log.num.partitions': 1,
  'transaction.state.log.replication.factor': 1,
  'transaction.state.log.min.isr': 1,
  'log.cleaner.dedupe.buffer.size': 2 ** 21,
  'log.index.size.max.bytes': 2 ** 20,
  'log.segment.delete.delay.ms': 1000,
};

/** Settings as the variables that an image takes. */
export function kafkaEnvironment(settings: KafkaSettings): Record<string, string> {
  const variable = (key: string): string => `KAFKA_${key.replaceAll('.', '_').toUpperCase()}`;
  return Object.fromEntries(Object.entries(settings).map(([key, value]) => [variable(key), String(value)]));
}

/** For a JVM that lives for minutes, and shares its cores. */
export const LIGHT_JVM = ['-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1'];

const JVM_OPTIONS = [
  '-Xmx512m',
  ...LIGHT_JVM,
  // A killed JVM would leave its statistics file and unpacked codecs in the system's temporary directory.
  '-XX:-UsePerfData',
  '-Djava.io.tmpdir=.',
  '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn',
];

/** It never begins with a hyphen, which a command line would take for an option. */
export const newClusterId = (): string => `c${randomBytes(16).toString('base64url').slice(1)}`;

/** Runs the node that `prepareNode` has set up in the working directory. */
export async function kafkaCommand(): Promise<string[]> {
  const java = await findJava();
  return [java, ...JVM_OPTIONS, '-cp', await kafkaClasspath(), 'kafka.Kafka', 'server.properties'];
}

/** Keeps the data of a node that has run there before. */
export async function prepareNode(
  directory: string,
  clusterId: string,
  settings: KafkaSettings,
): Promise<void> {
  await writeProperties(path.join(directory, 'server.properties'), { ...settings, 'log.dirs': 'data' });
  if (!(await mkdir(path.join(directory, 'data'), { recursive: true }))) return;
  // This file is all that a static quorum needs of `kafka-storage format`, which would cost a second JVM.
  const meta = { version: 1, 'node.id': String(settings['node.id']), 'cluster.id': clusterId };
  await writeProperties(path.join(directory, 'data', 'meta.properties'), meta);
}

/** One process that is both broker and KRaft controller. The `listeners` of `more` come beside its own. */
export async function startLocalKafka(
  probe: (url: string) => Promise<unknown>,
  { listeners, ...more }: KafkaSettings = {},
): Promise<RunningService> {
  const command = await kafkaCommand();
  return startLocalServer({
    name: 'kafka',
    probe: (url) => probe(url).then(() => KAFKA_VERSION),
    async plan({ directory, port }) {
      const controller = `127.0.0.1:${await freePort()}`;
      await prepareNode(directory, newClusterId(), {
        ...throwawaySettings,
        'process.roles': 'broker,controller',
        'node.id': 1,
        listeners: `PLAINTEXT://127.0.0.1:${port},CONTROLLER://${controller}${listeners ? `,${String(listeners)}` : ''}`,
        'controller.listener.names': 'CONTROLLER',
        'controller.quorum.voters': `1@${controller}`,
        // A lone broker has nobody to fail over to, so a busy machine must not get it fenced.
        'broker.session.timeout.ms': 600_000,
        'broker.heartbeat.interval.ms': 500,
        ...more,
      });
      return { command, url: `kafka://127.0.0.1:${port}` };
    },
  });
}

function writeProperties(file: string, properties: KafkaSettings): Promise<void> {
  const lines = Object.entries(properties).map(([key, value]) => `${key}=${value}\n`);
  return writeFile(file, lines);
}
