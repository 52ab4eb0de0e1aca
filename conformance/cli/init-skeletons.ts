import type { Config } from '../config/define-config';
import { SetupError } from '../support/errors';

export const LANGUAGES = ['typescript', 'java', 'python'] as const;
export const SUBJECTS = ['relay', 'adapter', 'consumer', 'contracts', 'black-box', 'topics'] as const;

type Kind = Exclude<(typeof SUBJECTS)[number], 'black-box' | 'topics'>;
type Language = (typeof LANGUAGES)[number];

interface Skeleton {
  /** How the config starts it. */
  readonly launch: { module: string } | { command: string[] };
  /** What to run once before the first run, in the config's folder. */
  readonly prepare: readonly string[];
  /** The file to point at the user's own code. */
  readonly edit: string;
}

export const FOLDERS = {
  relay: 'outbox-driver',
  adapter: 'outbox-adapter',
  consumer: 'outbox-consumer',
  contracts: 'outbox-contracts',
};
const SCRIPTS = { relay: 'driver', adapter: 'adapter', consumer: 'consumer' };
const MAIN_CLASSES = {
  relay: 'conformance.ConformanceDriver',
  adapter: 'KafkaAdapter',
  consumer: 'ShippingConsumer',
  contracts: 'conformance.ContractsMain',
};

/** The folders of this package that are copied into a skeleton's folder. */
export const sourcesOf = (kind: Kind, language: Language): string[] => [
  ...(kind === 'consumer' ? ['templates/consumer'] : []),
  `templates/${language}-${kind}`,
];

export function skeletonOf(kind: Kind, language: Language): Skeleton {
  const folder = FOLDERS[kind];
  if (language === 'java') return javaSkeleton(kind, folder);
  if (kind === 'contracts')
    throw new SetupError(
      '--subject contracts needs --language java. For another language, write a driver as docs/contracts.md describes.',
    );
  if (language === 'typescript') {
    const edit = `${folder}/${SCRIPTS[kind]}.ts`;
    return {
      launch: { module: `./${edit}` },
      prepare: kind === 'relay' ? [] : ['npm install kafkajs'],
      edit,
    };
  }
  const [edit, venv] = [`${folder}/${SCRIPTS[kind]}.py`, `${folder}/.venv`];
  const install = `${venv}/bin/pip install --quiet -r ${folder}/requirements.txt`;
  return {
    launch: { command: [`${venv}/bin/python`, edit] },
    prepare: [`python3 -m venv ${venv}`, install],
    edit,
  };
}

function javaSkeleton(kind: Kind, folder: string): Skeleton {
  const mainClass = `com.example.outbox.${MAIN_CLASSES[kind]}`;
  const glue = mainClass.replace('ContractsMain', 'ContractsGlue');
  const classpath = `${folder}/target/classes:${folder}/target/lib/*`;
  const driverLibrary = kind === 'consumer' ? [] : ['npx outbox-conformance install-java'];
  return {
    launch: { command: ['java', '-XX:TieredStopAtLevel=1', '-cp', classpath, mainClass] },
    prepare: [...driverLibrary, `mvn --quiet --file ${folder}/pom.xml compile`],
    edit: `${folder}/src/main/java/${glue.replaceAll('.', '/')}.java`,
  };
}

/** The config that checks each skeleton. */
export const ENTRIES: Record<Kind, (launch: Skeleton['launch']) => Config> = {
  relay: (launch) => ({ relay: launch }),
  adapter: (launch) => ({ adapters: [{ name: 'sample', broker: 'kafka', ...launch }] }),
  contracts: (launch) => ({ contracts: launch }),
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
