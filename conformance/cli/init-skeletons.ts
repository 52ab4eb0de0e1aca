import type { Config } from '../config/define-config';

export const LANGUAGES = ['typescript', 'java', 'python'] as const;
export const SUBJECTS = ['relay', 'adapter', 'consumer', 'topics'] as const;

export interface Skeleton {
  /** Folders and files of this package that are copied into the skeleton's folder. */
  readonly sources: readonly string[];
  /** How the config starts it. */
  readonly launch: { module: string } | { command: string[] };
  /** What to run once before the first run, in the config's folder. */
  readonly prepare: readonly string[];
  /** The file to point at the user's own code. */
  readonly edit: string;
}

const java = (folder: string, sources: string[], mainClass: string): Skeleton => ({
  sources,
  launch: {
    command: [
      'java',
      '-XX:TieredStopAtLevel=1',
      '-cp',
      `${folder}/target/classes:${folder}/target/lib/*`,
      mainClass,
    ],
  },
  prepare: ['npx outbox-conformance install-java', `mvn --quiet --file ${folder}/pom.xml compile`],
  edit: `${folder}/src/main/java/${mainClass.replaceAll('.', '/')}.java`,
});

const python = (folder: string, sources: string[], script: string): Skeleton => ({
  sources,
  launch: { command: [`${folder}/.venv/bin/python`, `${folder}/${script}`] },
  prepare: [
    `python3 -m venv ${folder}/.venv`,
    `${folder}/.venv/bin/pip install --quiet -r ${folder}/requirements.txt`,
  ],
  edit: `${folder}/${script}`,
});

const typescript = (folder: string, sources: string[], file: string, prepare: string[] = []): Skeleton => ({
  sources,
  launch: { module: `./${folder}/${file}` },
  prepare,
  edit: `${folder}/${file}`,
});

export const FOLDERS = { relay: 'outbox-driver', adapter: 'outbox-adapter', consumer: 'outbox-consumer' };

export const SKELETONS = {
  relay: {
    typescript: typescript(FOLDERS.relay, ['templates/typescript-relay'], 'driver.ts'),
    java: java(FOLDERS.relay, ['templates/java-relay'], 'com.example.outbox.conformance.ConformanceDriver'),
    python: python(FOLDERS.relay, ['templates/python-relay'], 'driver.py'),
  },
  adapter: {
    typescript: typescript(FOLDERS.adapter, ['templates/typescript-adapter'], 'adapter.ts', [
      'npm install kafkajs',
    ]),
    java: java(FOLDERS.adapter, ['templates/java-adapter'], 'com.example.outbox.KafkaAdapter'),
    python: python(FOLDERS.adapter, ['templates/python-adapter'], 'adapter.py'),
  },
  consumer: {
    typescript: typescript(
      FOLDERS.consumer,
      ['templates/consumer', 'templates/typescript-consumer'],
      'consumer.ts',
      ['npm install kafkajs'],
    ),
    java: {
      ...java(
        FOLDERS.consumer,
        ['templates/consumer', 'templates/java-consumer'],
        'com.example.outbox.ShippingConsumer',
      ),
      // A consumer needs no driver library.
      prepare: [`mvn --quiet --file ${FOLDERS.consumer}/pom.xml compile`],
    },
    python: python(FOLDERS.consumer, ['templates/consumer', 'templates/python-consumer'], 'consumer.py'),
  },
};

/** The config that checks each skeleton. */
export const ENTRIES: Record<keyof typeof SKELETONS, (launch: Skeleton['launch']) => Config> = {
  relay: (launch) => ({ relay: launch }),
  adapter: (launch) => ({ adapters: [{ name: 'sample', broker: 'kafka', ...launch }] }),
  consumer: (launch) => ({
    consumer: {
      setup: { sqlFile: `${FOLDERS.consumer}/schema.sql` },
      ...launch,
      effects: 'SELECT event_id FROM shipment ORDER BY id',
      promises: { ordering: 'aggregate' },
      concurrency: 3,
    },
  }),
};

/** Its host is one that can never resolve, so that a run before the edit reaches nobody. */
export const TOPICS_ENTRY: Config = {
  topics: {
    brokers: ['your-broker.invalid:9093'],
    tls: true,
    sasl: { mechanism: 'scram-sha-512', usernameEnv: 'KAFKA_USERNAME', passwordEnv: 'KAFKA_PASSWORD' },
    expect: [{ name: 'orders', partitions: 6, replicationFactor: 3, minInSyncReplicas: 2 }],
  },
};
