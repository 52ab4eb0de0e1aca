import { didYouMean } from '../support/did-you-mean';
import type { DriverEvent } from './relay-protocol';

const PLACEHOLDER = /\{\{\s*(\w+)\s*\}\}/g;
/** In SQL a placeholder is a bound parameter, so quotes around it are dropped. */
const SQL_PLACEHOLDER = /('?)\{\{\s*(\w+)\s*\}\}\1/g;

export const RUN_NAMES = ['runId', 'topic', 'stateDirectory'] as const;
export const DATABASE_NAMES = [
  'databaseUrl',
  'databaseHost',
  'databasePort',
  'databaseName',
  'databaseUser',
  'databasePassword',
] as const;
export const INSTANCE_NAMES = ['instance', 'freePort'] as const;
const BROKER_NAMES = ['brokerUrl', 'brokerHost', 'brokerPort', 'brokerUser', 'brokerPassword'];
export const destinationNames = (kind: string): string[] =>
  kind === 'http' ? ['sinkUrl'] : [...(kind === 'kafka' ? ['kafkaBrokers'] : []), ...BROKER_NAMES];
export const EVENT_NAMES: readonly (keyof DriverEvent | 'traceparent')[] = [
  'eventId',
  'eventType',
  'aggregateType',
  'aggregateId',
  'correlationId',
  'idempotencyKey',
  'occurredAt',
  'payload',
  'traceparent',
];

export type Values = Readonly<Record<string, string>>;

export function placeholdersIn(text: string): string[] {
  return [...text.matchAll(PLACEHOLDER)].map(([, name = '']) => name);
}

/** What is wrong with the first placeholder that has no value, to follow the key that holds it. */
export function unknownPlaceholder(texts: readonly string[], known: readonly string[]): string | undefined {
  const unknown = texts.flatMap(placeholdersIn).find((name) => !known.includes(name));
  if (unknown === undefined) return undefined;
  const hint = didYouMean(unknown, known) || ` It can use: ${known.join(', ')}.`;
  return `uses {{${unknown}}}, which has no value there.${hint}`;
}

export function fill(text: string, values: Values): string {
  return text.replace(PLACEHOLDER, (whole, name: string) => values[name] ?? whole);
}

/** Each use is a parameter of its own, so that PostgreSQL infers a type for each. */
export function bind(sql: string, known: Values): { text: string; values: (string | undefined)[] } {
  const values: (string | undefined)[] = [];
  const text = sql.replace(SQL_PLACEHOLDER, (_whole, _quote, name: string) => `$${values.push(known[name])}`);
  return { text, values };
}

/** Every value is also a variable: `databaseUrl` is `OUTBOX_DATABASE_URL`. */
export function environment(values: Values, own: Values = {}): Values {
  const variable = (name: string): string => `OUTBOX_${name.replace(/[A-Z]/g, '_$&').toUpperCase()}`;
  const given = Object.entries(values).map(([name, value]) => [variable(name), value] as const);
  const filled = Object.entries(own).map(([name, value]) => [name, fill(value, values)] as const);
  return Object.fromEntries([...given, ...filled]);
}

export function databaseValues(databaseUrl: string): Record<(typeof DATABASE_NAMES)[number], string> {
  const url = new URL(databaseUrl);
  return {
    databaseUrl,
    databaseHost: url.hostname,
    databasePort: url.port || '5432',
    databaseName: url.pathname.slice(1),
    databaseUser: decodeURIComponent(url.username),
    databasePassword: decodeURIComponent(url.password),
  };
}
