import { DRIVER_CONFIG_PROPERTIES, type DriverConfig } from '../../driver/driver-config';
import { SET_UP_SCHEMA, type SetUpConfig } from '../../harness/database/set-up';
import { object, text, whole } from '../../harness/schema-parts';

/** A program that reads a Kafka topic, and applies each event to PostgreSQL. */
export interface ConsumerConfig extends Omit<DriverConfig, 'requestTimeoutMs'> {
  name?: string;
  setup: SetUpConfig;
  /** Lists one row for each effect that was applied, with its `event_id`, in the order of applying. */
  effects: string;
  /** For a consumer that cannot be told its topic. */
  topic?: string;
  /** Further topics that it needs, such as `{{topic}}-dlt`. */
  otherTopics?: string[];
  message?: MessageConfig;
  promises?: Partial<Promises>;
  stopSignal?: 'SIGTERM' | 'SIGINT';
  /** The period of a consumer that commits its offsets on a timer. */
  commitIntervalMs?: number;
  /** How many checks run at once. */
  concurrency?: number;
}

/** Turns a message's text into its bytes, as for Avro. */
export type Encode = (text: string) => string | Uint8Array | Promise<string | Uint8Array>;

/** Templates, with placeholders such as `{{eventId}}`. By default they give what the reference relay sends. */
export interface MessageConfig {
  eventType?: string;
  payload?: Record<string, unknown>;
  key?: string;
  value?: string | Record<string, unknown>;
  headers?: Record<string, string>;
  encode?: Encode | string;
}

export interface Promises {
  /** One aggregate's effects follow the topic's order with `aggregate`, and `{{sequence}}` with `sequence`. */
  ordering: 'none' | 'aggregate' | 'sequence';
  instances: 'one' | 'several';
  /** What a message that cannot be read may hold up. */
  poison: 'dead-letter' | 'blocks-partition' | 'blocks-all';
  /** How long after the last fault, or the last effect, the next effect that is owed may take. */
  recoveryMs: number;
  /** The longest failure of the database that needs no manual replay. Zero promises none. */
  outageMs: number;
}

const { module: moduleFile, command, env, startTimeoutMs } = DRIVER_CONFIG_PROPERTIES;

export const CONSUMER_SCHEMA = object(
  {
    name: text,
    setup: SET_UP_SCHEMA,
    module: moduleFile,
    command,
    env,
    effects: text,
    topic: text,
    otherTopics: { type: 'array', maxItems: 20, uniqueItems: true, items: text },
    message: object({
      eventType: text,
      payload: { type: 'object' },
      key: text,
      value: { anyOf: [text, { type: 'object' }] },
      headers: { type: 'object', additionalProperties: { type: 'string' } },
      encode: {},
    }),
    promises: object({
      ordering: { enum: ['none', 'aggregate', 'sequence'] },
      instances: { enum: ['one', 'several'] },
      poison: { enum: ['dead-letter', 'blocks-partition', 'blocks-all'] },
      recoveryMs: whole(100, 3_600_000),
      outageMs: whole(0, 3_600_000),
    }),
    startTimeoutMs,
    stopSignal: { enum: ['SIGTERM', 'SIGINT'] },
    commitIntervalMs: whole(0, 600_000),
    concurrency: whole(1, 16),
  },
  ['setup', 'effects'],
);
