import path from 'node:path';
import type { Credentials } from '../../brokers/broker';
import { loadBroker, locateBroker } from '../../brokers/find-broker';
import { kafkaCluster } from '../../brokers/kafka/cluster/cluster-service';
import { DRIVER_CONFIG_PROPERTIES, type DriverConfig } from '../../driver/driver-config';
import { SetupError } from '../../harness/check';
import { object, text, whole } from '../../harness/schema-parts';
import type { Project, Subject, Suite } from '../../harness/suite';
import type { Service } from '../../services/service';
import { ADAPTER_CHECKS } from './catalogue';
import { certificateOf, limitsOf } from './certificate';
import type { AdapterFacts } from './needs';
import type { Carries } from './trial/carries';
import type { AdapterCheck } from './trial/steps';
import type { Trial } from './trial/trial';
import { adapterOptions } from '../../driver/adapter/adapter-process';
import { loginFor, openSession } from './session';

export interface AdapterConfig extends DriverConfig {
  /** Names the adapter in check ids and on its certificate. By default, the broker's name. */
  name?: string;
  /** `kafka`, `rabbitmq`, `nats`, `redis`, or the path of a broker module. */
  broker: string;
  /** `true` for a login that the suite chooses, or the login itself. */
  credentials?: boolean | Credentials;
  /** For Kafka: adds the checks on three nodes, whose pass proves `failover`. */
  cluster?: boolean;
  /** What the adapter's seam cannot take, as in `{ bytes: false, headers: false }`. Both default to `true`. */
  carries?: Partial<Carries>;
  /** What the adapter is given where a check waits for it to give up. Elsewhere it gets five times this. */
  timeoutMs?: number;
  /** How many checks run at once, each with its own process. */
  concurrency?: number;
}

const FILLED = { type: 'string', minLength: 1 };
const LOGIN = object({ username: { type: 'string' }, password: FILLED }, ['username', 'password']);
const ADAPTER_SCHEMA = object(
  {
    name: text,
    broker: FILLED,
    credentials: { ...LOGIN, type: ['boolean', 'object'] },
    cluster: { type: 'boolean' },
    carries: object({ bytes: { type: 'boolean' }, headers: { type: 'boolean' } }),
    timeoutMs: whole(100, 60_000),
    concurrency: whole(1, 32),
    ...DRIVER_CONFIG_PROPERTIES,
  },
  ['broker'],
);

const DEFAULT_TIMEOUT_MS = 1_000;

/** What a certificate is made of, beside the results. */
interface Notes {
  readonly adapter: string;
  readonly broker: string;
  /** Missing where the broker did not start. */
  readonly service?: Pick<Service, 'name' | 'version'>;
  readonly facts: AdapterFacts;
}

const reportedId = (adapter: string, id: string): string => `adapter/${adapter}${id.slice('adapter'.length)}`;

function adapterSubject(config: AdapterConfig, project: Project, key: string): Subject<Trial> {
  const { credentials = false, timeoutMs = DEFAULT_TIMEOUT_MS, concurrency } = config;
  const brokerLocation = locateBroker(config.broker, project, `${key}.broker`);
  const { cluster = false } = config;
  if (cluster && brokerLocation !== 'kafka')
    throw new SetupError(`${project.configFile}: ${key}.cluster applies only to Kafka.`);
  const launch = adapterOptions(config, project, key);
  const name = config.name ?? path.parse(brokerLocation).name;
  const { bytes = true, headers = true } = config.carries ?? {};
  const carries = { bytes, headers };
  const facts: AdapterFacts = { brokerLocation, hasCredentials: credentials !== false, carries, cluster };
  let service: Service | undefined;
  return {
    kind: 'adapter',
    name,
    checks: ADAPTER_CHECKS,
    facts,
    reportedId: (id) => reportedId(name, id),
    async open({ services }, selected: readonly AdapterCheck[]) {
      const broker = await loadBroker(brokerLocation);
      const onlyCluster = selected.every(({ onCluster }) => onCluster);
      service = await services.get(onlyCluster ? kafkaCluster : broker.service);
      const login = credentials === true ? loginFor(broker, service.url) : credentials || undefined;
      const setting = { broker, brokerLocation, launch, timeoutMs, credentials: login, carries };
      return openSession(setting, service, services, concurrency);
    },
    conclude: () => ({
      unsupportedClaims: limitsOf(name, carries),
      notes: {
        adapter: name,
        broker: config.broker,
        service: service && { name: cluster ? config.broker : service.name, version: service.version },
        facts,
      } satisfies Notes,
    }),
  };
}

export const adapterSuite: Suite<AdapterConfig[], Notes> = {
  key: 'adapters',
  title: 'Broker adapters',
  catalogue: ADAPTER_CHECKS,
  isReportedAs: (checkId, id) =>
    id !== checkId && id.startsWith('adapter/') && id.endsWith(checkId.slice('adapter'.length)),
  configSchema: { type: 'array', items: ADAPTER_SCHEMA },
  subjects: (configs, project) =>
    configs.map((config, index) => adapterSubject(config, project, `adapters[${index}]`)),
  conclude(results, leftOut, { adapter, broker, service, facts }) {
    const checks = ADAPTER_CHECKS.map((check) => ({ ...check, id: reportedId(adapter, check.id) }));
    const names = { adapter, broker: service?.name ?? broker, brokerVersion: service?.version ?? 'unknown' };
    return { certificate: certificateOf({ ...names, checks, facts }, results, leftOut) };
  },
};
