import { DRIVER_CONFIG_PROPERTIES, type DriverConfig } from '../../../driver/driver-config';
import { SET_UP_SCHEMA, type SetUpConfig } from '../../../harness/database/set-up';
import { object, text, whole } from '../../../harness/schema-parts';
import { ORDERINGS, POISON_POLICIES, type Terms } from '../../../history/history';

/** A relay that runs freely, on its own table and clock. */
export interface BlackBoxConfig {
  name?: string;
  /** An application may migrate its own database. */
  setup?: SetUpConfig;
  /** A process that serves requests on `{{freePort}}`. Without `relay`, it relays too. */
  application?: RelayConfig;
  /** Appends one event inside a transaction: `sql`, a driver's `module` or `command`, or `http` to the application. */
  append: DriverConfig & { sql?: string | string[]; http?: HttpAppend };
  relay?: RelayConfig;
  /** What the subject needs and the suite does not judge, by name. Each check has its own. */
  sideServices?: Record<string, ProgramConfig>;
  /** The operator's command that makes dead letters due again, and then ends. It may use `{{eventId}}`. */
  replay?: Pick<ProgramConfig, 'command' | 'image' | 'env'>;
  destination: DestinationConfig;
  promises?: Partial<Promises>;
  randomRun?: Partial<RandomRunSize>;
  /** How many events the large backlog has. By default, as many as the relay drains in half a minute. */
  backlogEvents?: number;
  /** How many checks run at once. */
  concurrency?: number;
}

export interface HttpRequest {
  path: string;
  method?: string;
  headers?: Record<string, string>;
  /** JSON, with placeholders in its strings. */
  body?: unknown;
  /** For messages that hold nothing a caller chose: a JSON Pointer to a value in the reply that they do hold. */
  id?: string;
  /** Names for values in the reply, by their JSON Pointers. They are placeholders in the requests that follow. */
  keep?: Record<string, string>;
}

export interface HttpAppend extends HttpRequest {
  /** Made once for each database, ahead of all others: to sign in, or to make a product. */
  first?: HttpRequest[];
  /** Another request about the aggregate that this one made. */
  later?: HttpRequest;
  /** Tables that a request rightly writes in a transaction of their own. */
  unrelatedTables?: string[];
}

export interface DestinationConfig {
  /** `http`, `kafka`, `rabbitmq`, `nats`, `redis`, or the path of a broker module. */
  kind: string;
  /** An application's are found on the wire. List those that its Kafka client never asks for by name. */
  topic?: string | string[];
  partitions?: number;
  /** For Kafka: adds the checks on three nodes, and runs the random run there. */
  cluster?: boolean;
  decode?: Decode | string;
}

/** Turns a message in another encoding, such as Avro, into text that holds the payload. Header names are in lower case. */
export type Decode = (
  body: Buffer,
  headers: Readonly<Record<string, string>>,
) => string | Uint8Array | Promise<string | Uint8Array>;

/** What each message carries beside its payload, as templates such as `{{correlationId}}`. */
export interface Metadata {
  headers?: Record<string, string>;
  /** A record's key, or a request's path. */
  key?: string;
  /** Texts that the body holds somewhere. */
  body?: string[];
}

export interface ProgramConfig {
  command?: string[];
  /** A container image. With `command`, that replaces the image's CMD. */
  image?: string;
  env?: Record<string, string>;
  /** The port on which it listens, where it cannot be told `{{freePort}}`. */
  port?: number;
  /** How long the first delivery may take or, for a side service, until it listens. */
  startTimeoutMs?: number;
}

export interface RelayConfig extends ProgramConfig {
  stopSignal?: 'SIGTERM' | 'SIGINT';
  pollIntervalMs?: number;
  batchSize?: number;
  /** False for a relay that writes nothing to the database, as a log reader may. */
  marksRows?: boolean;
}

export interface Promises {
  ordering: Terms['ordering'];
  orderWithinTransaction: boolean;
  /** With `standby`, several may run and one of them works. With `several`, they share the work. */
  instances: 'one' | 'standby' | 'several';
  poison?: Terms['poison'];
  /** How long after the last fault every committed event has arrived. */
  recoveryMs: number;
  /** The longest outage of the destination that needs no manual replay. Zero promises none. */
  outageMs: number;
  /** How long after its delivery an event may stay in the database. */
  retentionMs?: number;
  metadata?: Metadata;
  /** The other promises hold behind a pooler in this mode too. */
  pooler?: 'transaction';
}

export interface RandomRunSize {
  events: number;
  faults: number;
  writers: number;
  aggregates: number;
  /** The longest pause, cut or late commit. */
  longestFaultMs: number;
}

const { command, env, startTimeoutMs } = DRIVER_CONFIG_PROPERTIES;

const PROGRAM = { command, image: text, env, port: whole(1, 65_535), startTimeoutMs };
const PROCESS = object({
  ...PROGRAM,
  stopSignal: { enum: ['SIGTERM', 'SIGINT'] },
  pollIntervalMs: whole(1, 60_000),
  batchSize: whole(1, 2_000),
  marksRows: { type: 'boolean' },
});
const TEXTS = { anyOf: [text, { type: 'array', minItems: 1, items: text }] };
const slashed = { type: 'string', pattern: '^/' };
const REQUEST = {
  path: slashed,
  method: { enum: ['POST', 'PUT', 'PATCH', 'DELETE', 'GET'] },
  headers: { type: 'object', additionalProperties: text },
  body: {},
};
const keep = { type: 'object', additionalProperties: slashed };
const HTTP = {
  ...REQUEST,
  id: slashed,
  keep,
  first: { type: 'array', items: object({ ...REQUEST, keep }, ['path']) },
  later: object({ ...REQUEST, id: slashed }, ['path']),
  unrelatedTables: { type: 'array', items: text },
};

export const BLACK_BOX_SCHEMA = object(
  {
    name: text,
    setup: SET_UP_SCHEMA,
    application: PROCESS,
    append: object({
      ...DRIVER_CONFIG_PROPERTIES,
      sql: TEXTS,
      http: object(HTTP, ['path']),
    }),
    relay: PROCESS,
    replay: object({ command, image: text, env }),
    sideServices: { type: 'object', additionalProperties: object(PROGRAM) },
    destination: object(
      { kind: text, topic: TEXTS, partitions: whole(1, 100), cluster: { type: 'boolean' }, decode: {} },
      ['kind'],
    ),
    promises: object({
      ordering: { enum: ORDERINGS },
      orderWithinTransaction: { type: 'boolean' },
      instances: { enum: ['one', 'standby', 'several'] },
      poison: { enum: POISON_POLICIES },
      recoveryMs: whole(100, 3_600_000),
      outageMs: whole(0, 3_600_000),
      retentionMs: whole(0, 1_000 * 86_400_000),
      metadata: object({
        headers: { type: 'object', additionalProperties: text },
        key: text,
        body: { type: 'array', items: text },
      }),
      pooler: { enum: ['transaction'] },
    }),
    randomRun: object({
      events: whole(50, 1_000_000),
      faults: whole(6, 10_000),
      writers: whole(2, 32),
      aggregates: whole(1, 1_000_000),
      longestFaultMs: whole(10, 600_000),
    }),
    backlogEvents: whole(500, 100_000),
    concurrency: whole(1, 16),
  },
  ['append', 'destination'],
);
