import path from 'node:path';
import type { Credentials } from '../../brokers/broker';
import { loadBroker, locateBroker } from '../../brokers/find-broker';
import { DRIVER_CONFIG_PROPERTIES, type DriverConfig } from '../../driver/driver-config';
import type { Project, Subject, Suite } from '../../harness/suite';
import type { Service } from '../../services/service';
import { ADAPTER_CHECKS, checksOwed } from './catalogue';
import { certificateOf } from './certificate';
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
  /** What the adapter is given where a check waits for it to give up. Elsewhere it gets five times this. */
  timeoutMs?: number;
  /** How many checks run at once, each with its own process. */
  concurrency?: number;
}

const DEFAULT_TIMEOUT_MS = 1_000;
/** Checks spend most of their time waiting on a fault, so more run at once than there may be cores. */
const DEFAULT_CONCURRENCY = 4;

function adapterSubject(config: AdapterConfig, project: Project, key: string): Subject<Trial> {
  const { credentials = false, timeoutMs = DEFAULT_TIMEOUT_MS, concurrency = DEFAULT_CONCURRENCY } = config;
  const brokerLocation = locateBroker(config.broker, project, `${key}.broker`);
  const launch = adapterOptions(config, project, key);
  const name = config.name ?? path.parse(brokerLocation).name;
  const hasCredentials = credentials !== false;
  const checks = checksOwed(brokerLocation, hasCredentials);
  const reportedId = (id: string): string => `adapter/${name}${id.slice('adapter'.length)}`;
  let service: Service | undefined;
  return {
    kind: 'adapter',
    name,
    checks,
    reportedId,
    async open({ services }) {
      const broker = await loadBroker(brokerLocation);
      service = await services.get(broker.service);
      const login = credentials === true ? loginFor(broker, service.url) : credentials || undefined;
      return openSession(
        { broker, brokerLocation, service, launch, timeoutMs, credentials: login },
        concurrency,
      );
    },
    conclude(results) {
      const owed = checks.map((check) => ({ ...check, id: reportedId(check.id) }));
      const names = {
        adapter: name,
        broker: service?.name ?? config.broker,
        brokerVersion: service?.version ?? 'unknown',
      };
      return { certificate: certificateOf({ ...names, owed, hasCredentials }, results) };
    },
  };
}

export const adapterSuite: Suite<AdapterConfig[]> = {
  key: 'adapters',
  title: 'Broker adapters',
  catalogue: ADAPTER_CHECKS,
  isReportedAs: (checkId, id) =>
    id !== checkId && id.startsWith('adapter/') && id.endsWith(checkId.slice('adapter'.length)),
  configSchema: {
    type: 'array',
    items: {
      type: 'object',
      required: ['broker'],
      additionalProperties: false,
      properties: {
        name: { type: 'string', pattern: '\\S' },
        broker: { type: 'string', minLength: 1 },
        credentials: {
          type: ['boolean', 'object'],
          required: ['username', 'password'],
          additionalProperties: false,
          properties: { username: { type: 'string' }, password: { type: 'string', minLength: 1 } },
        },
        timeoutMs: { type: 'integer', minimum: 100, maximum: 60_000 },
        concurrency: { type: 'integer', minimum: 1, maximum: 32 },
        ...DRIVER_CONFIG_PROPERTIES,
      },
    },
  },
  subjects: (configs, project) =>
    configs.map((config, index) => adapterSubject(config, project, `adapters[${index}]`)),
};
