import { BUILT_IN_BROKERS, locateBroker } from '../../../brokers/find-broker';
import { workerOptions } from '../../../driver/driver-config';
import { DATABASE_NAMES, destinationNames, EVENT_NAMES, INSTANCE_NAMES } from '../../../driver/placeholders';
import { placeholdersIn, RUN_NAMES, unknownPlaceholder } from '../../../driver/placeholders';
import type { WorkerOptions } from '../../../driver/worker';
import { SetupError } from '../../../harness/check';
import { readSetUp, type SetUp } from '../../../harness/database/set-up';
import type { Project } from '../../../harness/suite';
import { loadFunction } from '../../../support/load-function';
import { withDefaults } from '../../../support/with-defaults';
import type {
  BlackBoxConfig,
  Decode,
  Metadata,
  Promises,
  RandomRunSize,
  RelayConfig,
} from './black-box-config';

/** The config with its defaults filled in and its files read. */
export interface Settings {
  name: string;
  project: Project;
  setup: SetUp;
  append: { sql: string[] } | { driver: WorkerOptions; env?: Record<string, string> };
  relay: Required<RelayConfig>;
  /** False where `relay.batchSize` is only the default. */
  declaresBatchSize: boolean;
  destination: BlackBoxConfig['destination'] & {
    /** As `loadBroker` takes it. */
    brokerLocation?: string;
    partitions: number;
    decoder(): Promise<Decode | undefined>;
  };
  /** Whether events get a `traceparent`. */
  traced: boolean;
  backlogEvents?: number;
  promises: Promises;
  randomRun: RandomRunSize;
  concurrency?: number;
}

const BUILT_IN_KINDS = ['http', ...BUILT_IN_BROKERS];
const RELAY_DEFAULTS = {
  env: {},
  startTimeoutMs: 120_000,
  stopSignal: 'SIGTERM',
  pollIntervalMs: 1_000,
  batchSize: 100,
  marksRows: true,
} as const;
const WEAKEST_PROMISES: Promises = {
  ordering: 'none',
  orderWithinTransaction: false,
  instances: 'one',
  recoveryMs: 30_000,
  outageMs: 10_000,
};
const RANDOM_RUN_DEFAULTS = { events: 500, faults: 12, writers: 4, aggregates: 25, longestFaultMs: 1_500 };

export function settingsOf(config: BlackBoxConfig, project: Project): Settings {
  const promises = withDefaults(WEAKEST_PROMISES, config.promises);
  const { sql, ...driver } = config.append;
  const { kind } = config.destination;
  const problem = problemOf(config, promises);
  if (problem) throw new SetupError(`${project.configFile}: blackBox.${problem}`);
  const settings: Settings = {
    name: config.name ?? 'black-box relay',
    project,
    setup: readSetUp(config.setup, project, 'blackBox.setup'),
    append: sql
      ? { sql: [sql].flat() }
      : { driver: workerOptions(driver, project, 'blackBox.append'), env: driver.env },
    relay: withDefaults<Required<RelayConfig>>({ ...RELAY_DEFAULTS, command: [] }, config.relay),
    destination: withDefaults<Settings['destination']>(
      {
        kind,
        brokerLocation:
          kind === 'http' ? undefined : locateBroker(kind, project, 'blackBox.destination.kind', ['http']),
        partitions: promises.ordering === 'global' ? 1 : 3,
        decoder: () => loadFunction(config.destination.decode, project, 'blackBox.destination.decode'),
      },
      config.destination,
    ),
    declaresBatchSize: config.relay.batchSize !== undefined,
    traced: [...[sql ?? []].flat(), ...templatesOf(promises.metadata)]
      .flatMap(placeholdersIn)
      .includes('traceparent'),
    backlogEvents: config.backlogEvents,
    promises,
    randomRun: withDefaults(RANDOM_RUN_DEFAULTS, config.randomRun),
    concurrency: config.concurrency,
  };
  refuseUnknownPlaceholders(settings);
  return settings;
}

function problemOf(
  { append, relay, destination, concurrency = 1 }: BlackBoxConfig,
  promises: Promises,
): string | undefined {
  if ([append.sql, append.module, append.command].filter(Boolean).length !== 1)
    return 'append needs exactly one of "sql", "module" and "command".';
  if (append.sql && ![append.sql].flat().flatMap(placeholdersIn).includes('payload'))
    return 'append.sql must store {{payload}}, by which the suite recognizes an event.';
  if (!relay.command[0]?.trim()) return 'relay.command must begin with a program.';
  if (destination.kind !== 'kafka' && BUILT_IN_KINDS.includes(destination.kind) && destination.partitions)
    return 'destination.partitions applies only to Kafka.';
  if (destination.kind !== 'kafka' && destination.cluster)
    return 'destination.cluster applies only to Kafka.';
  if (destination.kind !== 'http' && destination.topic && concurrency > 1)
    return 'concurrency must be 1 with a fixed destination.topic, which each check creates afresh.';
  if (promises.ordering === 'none' && promises.orderWithinTransaction)
    return 'promises.orderWithinTransaction needs an "ordering" of "aggregate" or "global".';
  if (promises.ordering === 'global' && promises.poison === 'blocks-aggregate')
    return 'promises.poison cannot be "blocks-aggregate" with a global order. Use "blocks-all" or "dead-letter".';
  return undefined;
}

function templatesOf({ headers = {}, key, body = [] }: Metadata = {}): string[] {
  return [...Object.values(headers), ...(key === undefined ? [] : [key]), ...body];
}

function refuseUnknownPlaceholders({ setup, append, relay, destination, project, promises }: Settings): void {
  const forCommands = [...RUN_NAMES, ...DATABASE_NAMES];
  const uses: [string, readonly string[], string[]][] = [
    ['setup', setup.templates, forCommands],
    ['append.sql', 'sql' in append ? append.sql : [], [...EVENT_NAMES, 'topic']],
    [
      'promises.metadata',
      templatesOf(promises.metadata),
      EVENT_NAMES.filter((name) => !['occurredAt', 'payload'].includes(name)),
    ],
    [
      'relay',
      [...relay.command, ...Object.values(relay.env)],
      [...forCommands, ...INSTANCE_NAMES, ...destinationNames(destination.kind)],
    ],
  ];
  for (const [key, texts, known] of uses) {
    const problem = unknownPlaceholder(texts, known);
    if (problem) throw new SetupError(`${project.configFile}: blackBox.${key} ${problem}`);
  }
}
