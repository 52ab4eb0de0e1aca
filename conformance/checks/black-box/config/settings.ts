import { BUILT_IN_BROKERS, locateBroker } from '../../../brokers/find-broker';
import { workerOptions } from '../../../driver/driver-config';
import { DATABASE_NAMES, destinationNames, EVENT_NAMES, INSTANCE_NAMES } from '../../../driver/placeholders';
import { placeholdersIn, RUN_NAMES, unknownPlaceholder } from '../../../driver/placeholders';
import type { WorkerOptions } from '../../../driver/worker';
import { SetupError } from '../../../harness/check';
import { readSetUp, type SetUp } from '../../../harness/database/set-up';
import { fixedPortOf, listens, templatesOfProgram } from '../../../harness/launcher';
import type { Project } from '../../../harness/suite';
import { loadFunction } from '../../../support/load-function';
import { withDefaults } from '../../../support/with-defaults';
import type { BlackBoxConfig, Decode, HttpAppend, HttpRequest, Metadata } from './black-box-config';
import type { ProgramConfig, Promises, RandomRunSize, RelayConfig } from './black-box-config';

type Process = RelayConfig & Required<Omit<RelayConfig, 'command' | 'image' | 'port'>>;

/** The config with its defaults filled in and its files read. */
export interface Settings {
  name: string;
  project: Project;
  setup?: SetUp;
  append: { sql: string[] } | { driver: WorkerOptions; env?: Record<string, string> } | { http: HttpAppend };
  application?: Process;
  relay: Process;
  replay?: Process;
  sideServices: Record<string, ProgramConfig>;
  /** Whether the relay is the application itself. */
  relayServes: boolean;
  /** Whether two appends can be about one aggregate. */
  sharesAggregates: boolean;
  /** False where `relay.batchSize` is only the default. */
  declaresBatchSize: boolean;
  destination: Omit<BlackBoxConfig['destination'], 'topic'> & {
    /** The first of `topics`. */
    topic?: string;
    topics: string[];
    /** Whether the subject's own names are kept apart from every other check's, on the wire. */
    isRenamed: boolean;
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

const isRenamed = ({ application, destination }: BlackBoxConfig): boolean =>
  !!application && ['kafka', 'rabbitmq'].includes(destination.kind);

export function settingsOf(config: BlackBoxConfig, project: Project): Settings {
  const promises = withDefaults(WEAKEST_PROMISES, config.promises);
  const { sql, http, ...driver } = config.append;
  const { setup, application, relay = application } = config;
  const filled = (given?: RelayConfig) => withDefaults<Process>(RELAY_DEFAULTS, given);
  const { kind } = config.destination;
  const topics = [config.destination.topic ?? []].flat();
  const problem = problemOf(config, promises) ?? programProblemOf(config, promises);
  if (problem) throw new SetupError(`${project.configFile}: blackBox.${problem}`);
  const settings: Settings = {
    name: config.name ?? (application ? 'application' : 'black-box relay'),
    project,
    setup: setup && readSetUp(setup, project, 'blackBox.setup'),
    append: http
      ? { http }
      : sql
        ? { sql: [sql].flat() }
        : { driver: workerOptions(driver, project, 'blackBox.append'), env: driver.env },
    application: application && filled(application),
    relay: filled(relay),
    replay: config.replay && filled(config.replay),
    sideServices: config.sideServices ?? {},
    relayServes: !config.relay,
    sharesAggregates: !http || hasAggregates(http),
    destination: withDefaults<Settings['destination']>(
      {
        kind,
        topics,
        isRenamed: isRenamed(config),
        brokerLocation:
          kind === 'http' ? undefined : locateBroker(kind, project, 'blackBox.destination.kind', ['http']),
        partitions: promises.ordering === 'global' ? 1 : 3,
        decoder: () => loadFunction(config.destination.decode, project, 'blackBox.destination.decode'),
      },
      { ...config.destination, topic: topics[0] },
    ),
    declaresBatchSize: relay?.batchSize !== undefined,
    traced: [...[sql ?? []].flat(), ...templatesOf(promises.metadata)]
      .flatMap(placeholdersIn)
      .includes('traceparent'),
    backlogEvents: config.backlogEvents,
    promises,
    randomRun: withDefaults(RANDOM_RUN_DEFAULTS, config.randomRun),
    concurrency: programsOf(config).some(fixedPortOf) ? 1 : config.concurrency,
  };
  refuseUnknownPlaceholders(settings);
  return settings;
}

type Programs = Pick<BlackBoxConfig, 'application' | 'relay' | 'replay' | 'sideServices'>;

/** Each with its key. */
const namedPrograms = ({
  application,
  relay,
  replay,
  sideServices = {},
}: Programs): [string, ProgramConfig][] => [
  ...Object.entries({ application, relay, replay }).flatMap(([key, given]): [string, ProgramConfig][] =>
    given ? [[key, given]] : [],
  ),
  ...Object.entries(sideServices).map(([name, given]): [string, ProgramConfig] => [
    `sideServices.${name}`,
    given,
  ]),
];
export const programsOf = (programs: Programs): ProgramConfig[] =>
  namedPrograms(programs).map(([, given]) => given);

function programProblemOf(config: BlackBoxConfig, promises: Promises): string | undefined {
  const { application, relay = application, sideServices = {} } = config;
  for (const [key, { command, image }] of namedPrograms(config)) {
    if (!command && !image) return `${key} needs "command" or "image".`;
    if (command && !image && !command[0]?.trim()) return `${key}.command must begin with a program.`;
  }
  if (application?.image && !listens(application))
    return 'application needs the "port" on which its image listens, or to be told {{freePort}}.';
  if (promises.instances !== 'one' && fixedPortOf(relay))
    return `promises.instances must be "one" here, since without the kernel's fence only one process can have port ${String(relay?.port)}.`;
  const unfit = Object.keys(sideServices).find(
    (name) => !/^(?!(database|broker|free)$)[a-z][a-zA-Z\d]*$/.test(name),
  );
  return unfit === undefined
    ? undefined
    : `sideServices cannot have the name "${unfit}". A name begins its placeholders, so write it as in "schemaRegistry", and not as "database", "broker" or "free".`;
}

const textsOf = ({ path, headers, body }: HttpRequest): string[] => [JSON.stringify([path, headers, body])];
const uses = (request: HttpRequest, name: string): boolean =>
  textsOf(request).flatMap(placeholdersIn).includes(name);
const hasAggregates = (http: HttpAppend): boolean => !!http.later || uses(http, 'aggregateId');

function requestProblemOf(http: HttpAppend, promises: Promises): string | undefined {
  if ([http, http.later].some((request) => request && !request.id && !uses(request, 'marker')))
    return 'append.http must send {{marker}}, or give "id", by which the suite recognizes its messages. So must "later".';
  if (promises.ordering === 'aggregate' && !hasAggregates(http))
    return 'promises.ordering needs two requests about one aggregate: give append.http a "later" one, or use {{aggregateId}}.';
  const unfit = (['orderWithinTransaction', 'metadata'] as const).find((name) => promises[name]);
  return (
    unfit && `promises.${unfit} does not go with append.http, where the application makes its own events.`
  );
}

function problemOf(config: BlackBoxConfig, promises: Promises): string | undefined {
  const { append, setup, application, relay, destination, concurrency = 1 } = config;
  if ([append.sql, append.module, append.command, append.http].filter(Boolean).length !== 1)
    return 'append needs exactly one of "sql", "module", "command" and "http".';
  if (!application !== !append.http) return 'application and blackBox.append.http need each other.';
  if (!application && !(setup && relay)) return `${setup ? 'relay' : 'setup'} is missing.`;
  if (append.sql && ![append.sql].flat().flatMap(placeholdersIn).includes('payload'))
    return 'append.sql must store {{payload}}, by which the suite recognizes an event.';
  if (destination.kind !== 'kafka' && BUILT_IN_KINDS.includes(destination.kind) && destination.partitions)
    return 'destination.partitions applies only to Kafka.';
  if (destination.kind !== 'kafka' && destination.cluster)
    return 'destination.cluster applies only to Kafka.';
  if (Array.isArray(destination.topic) && !isRenamed(config))
    return 'destination.topic can be a list only for an application on Kafka or RabbitMQ.';
  if (destination.kind !== 'http' && destination.topic && concurrency > 1 && !isRenamed(config))
    return 'concurrency must be 1 with a fixed destination.topic, which each check creates afresh.';
  if (promises.ordering === 'none' && promises.orderWithinTransaction)
    return 'promises.orderWithinTransaction needs an "ordering" of "aggregate" or "global".';
  if (promises.ordering === 'global' && promises.poison === 'blocks-aggregate')
    return 'promises.poison cannot be "blocks-aggregate" with a global order. Use "blocks-all" or "dead-letter".';
  return append.http && requestProblemOf(append.http, promises);
}

function templatesOf({ headers = {}, key, body = [] }: Metadata = {}): string[] {
  return [...Object.values(headers), ...(key === undefined ? [] : [key]), ...body];
}

function refuseUnknownPlaceholders({
  setup,
  append,
  application,
  relay,
  replay,
  sideServices,
  destination,
  project,
  promises,
}: Settings): void {
  const ofServices = Object.entries(sideServices).flatMap(([name, service]) =>
    listens(service) ? [`${name}Host`, `${name}Port`] : [],
  );
  const forCommands = [...RUN_NAMES, ...DATABASE_NAMES, ...ofServices];
  const ofBroker = destination.kind === 'http' ? [] : destinationNames(destination.kind);
  const http = 'http' in append ? append.http : undefined;
  const requests = http ? [...(http.first ?? []), http, ...(http.later ? [http.later] : [])] : [];
  const places: [string, readonly string[], string[]][] = [
    ['setup', setup?.templates ?? [], forCommands],
    ['append.sql', 'sql' in append ? append.sql : [], [...EVENT_NAMES, 'topic']],
    [
      'promises.metadata',
      templatesOf(promises.metadata),
      EVENT_NAMES.filter((name) => !['occurredAt', 'payload'].includes(name)),
    ],
    ...namedPrograms({ application, relay, replay, sideServices }).map(
      ([key, given]): (typeof places)[number] => [
        key,
        templatesOfProgram(given),
        key.startsWith('sideServices')
          ? [...forCommands, 'freePort', ...ofBroker]
          : [
              ...forCommands,
              ...INSTANCE_NAMES,
              ...destinationNames(destination.kind),
              ...(key === 'replay' ? ['eventId'] : []),
            ],
      ],
    ),
    ...requests.map((request, at): (typeof places)[number] => [
      'append.http',
      textsOf(request),
      [
        ...RUN_NAMES,
        ...(http?.first?.includes(request) ? [] : ['marker', 'eventId', 'aggregateId']),
        ...requests.slice(0, at).flatMap(({ keep = {} }) => Object.keys(keep)),
      ],
    ]),
  ];
  for (const [key, texts, known] of places) {
    const problem = unknownPlaceholder(texts, known);
    if (problem) throw new SetupError(`${project.configFile}: blackBox.${key} ${problem}`);
  }
}
