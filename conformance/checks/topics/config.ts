import { object, text, whole } from '../../harness/schema-parts';

/** A team's own Kafka cluster, which is only read, and the topics that it must have. */
export interface TopicsConfig {
  /** Each is `host:port`. The first that answers is asked. */
  brokers: string[];
  /** `true` trusts what Node trusts. The server's certificate is always verified. */
  tls?: boolean | TlsConfig;
  sasl?: SaslConfig;
  /** For every topic that does not say otherwise. */
  defaults?: Partial<Expectations>;
  expect: (Partial<Expectations> & { name: string })[];
  timeoutMs?: number;
}

/** The files are in PEM. */
export interface TlsConfig {
  caFile?: string;
  certFile?: string;
  keyFile?: string;
  /** The variable that holds the passphrase of the key. */
  passphraseEnv?: string;
  /** The name in the broker's certificate, where the address has another. */
  servername?: string;
}

/** A key that ends in `Env` names the variable that holds the value. */
export interface SaslConfig {
  mechanism: (typeof MECHANISMS)[number];
  username?: string;
  usernameEnv?: string;
  password?: string;
  passwordEnv?: string;
  /** For `oauthbearer`. */
  tokenEnv?: string;
  /** For `oauthbearer`, such as Confluent Cloud's `logicalCluster` and `identityPoolId`. */
  extensions?: Record<string, string>;
}

export interface Expectations {
  /** The exact number. The others are least values. */
  partitions?: number;
  replicationFactor: number;
  minInSyncReplicas: number;
  /** How long an event must be kept. -1 is for ever. */
  retentionMs: number;
  /** How much of a partition must be kept. -1 allows no limit. */
  retentionBytes: number;
  /** The relay's own limit, such as its producer's `max.request.size`. */
  maxMessageBytes: number;
}

const MECHANISMS = ['plain', 'scram-sha-256', 'scram-sha-512', 'oauthbearer'] as const;

const EXPECTATIONS = {
  partitions: whole(1, 1_000_000),
  replicationFactor: whole(1, 100),
  minInSyncReplicas: whole(1, 100),
  retentionMs: whole(-1, Number.MAX_SAFE_INTEGER),
  retentionBytes: whole(-1, Number.MAX_SAFE_INTEGER),
  maxMessageBytes: whole(1, 2 ** 31 - 1),
};

const texts = (...keys: string[]) => Object.fromEntries(keys.map((key) => [key, text]));
const tls = object(texts('caFile', 'certFile', 'keyFile', 'passphraseEnv', 'servername'));
const login = texts('username', 'usernameEnv', 'password', 'passwordEnv', 'tokenEnv');
const extensions = { type: 'object', additionalProperties: text };
const name = { type: 'string', pattern: '^[A-Za-z0-9._-]{1,249}$' };

export const TOPICS_SCHEMA = object(
  {
    brokers: { type: 'array', minItems: 1, maxItems: 100, items: text },
    tls: { ...tls, type: ['boolean', 'object'] },
    sasl: object({ mechanism: { enum: MECHANISMS }, ...login, extensions }, ['mechanism']),
    defaults: object(EXPECTATIONS),
    expect: { type: 'array', minItems: 1, maxItems: 500, items: object({ name, ...EXPECTATIONS }, ['name']) },
    timeoutMs: whole(100, 600_000),
  },
  ['brokers', 'expect'],
);
