// Sound input that every implementation accepts. Each probe changes one thing in it.
import { sha256 } from '../../support/sha256';
import type { Binding, Contribution, Metadata, OrderValues, Params, SchemaBytes, Twist } from './protocol';

export const DIALECT = 'https://json-schema.org/draft/2020-12/schema';
export const PROBE_ID = 'urn:conformance:probe:1';

export const toBase64 = (content: string | Uint8Array): string => Buffer.from(content).toString('base64');
export const fromBase64 = (encoded: string, as: BufferEncoding = 'utf8'): string =>
  Buffer.from(encoded, 'base64').toString(as);

export function exactBytes(content: string | Uint8Array): SchemaBytes {
  return { bytes: toBase64(content), sha256: sha256(content) };
}

/** A sound schema, with each way that its digest can fail to match. */
export function wrongDigests(schema: SchemaBytes): Record<string, SchemaBytes> {
  const extended = (text: string) => ({ ...schema, bytes: toBase64(fromBase64(schema.bytes) + text) });
  const lastDigit = schema.sha256.endsWith('0') ? '1' : '0';
  return {
    'a wrong SHA-256': { ...schema, sha256: sha256('other') },
    'a SHA-256 with a wrong last digit': { ...schema, sha256: schema.sha256.slice(0, -1) + lastDigit },
    'half of a SHA-256': { ...schema, sha256: schema.sha256.slice(0, 32) },
    'an empty SHA-256': { ...schema, sha256: '' },
    'a space added after hashing': extended(' '),
    'a line break added after hashing': extended('\n'),
  };
}

export function schemaOf(keywords: object, $id: unknown = PROBE_ID): SchemaBytes {
  return exactBytes(JSON.stringify({ $schema: DIALECT, $id, ...keywords }));
}

/** Types that have more than one sound spelling, such as a decimal or an absent value, are left open. */
const ORDER_PROPERTIES = {
  reference: { type: 'string', minLength: 1 },
  quantity: { type: ['integer', 'string'] },
  amount: { type: ['number', 'string'] },
  ratio: { type: ['number', 'string', 'null'] },
  express: { type: 'boolean' },
  channel: { type: 'string' },
  note: { type: ['string', 'null'] },
  tags: { type: 'array', items: { type: 'string' } },
  lines: { type: 'array', items: { type: 'object' } },
};

const recordSchema = (id: string, properties: object, annotations: object = {}): SchemaBytes =>
  schemaOf({ type: 'object', properties, additionalProperties: false, ...annotations }, id);

export const orderSchema = (properties: object = {}, id = 'urn:conformance:order:1'): SchemaBytes =>
  recordSchema(id, { ...ORDER_PROPERTIES, ...properties });

export const noteSchema = (id = 'urn:conformance:note:1', annotations: object = {}): SchemaBytes =>
  recordSchema(id, { value: {} }, annotations);

export const ORDER: Contribution = {
  id: 'shop.order',
  version: 1,
  destination: 'orders',
  type: 'Order',
  fieldOrder: Object.keys(ORDER_PROPERTIES),
  schema: orderSchema(),
};

export const NOTE: Contribution = {
  id: 'shop.note',
  version: 1,
  destination: 'notes',
  type: 'Note',
  fieldOrder: ['value'],
  schema: noteSchema(),
};

export const LINE: Contribution = {
  id: 'shop.line',
  version: 1,
  destination: 'lines',
  type: 'Line',
  fieldOrder: ['sku', 'count'],
  schema: recordSchema('urn:conformance:line:1', { sku: {}, count: {} }),
};

/** Nothing listens at these addresses, and nothing should try them. */
const bootstrapServers = ['127.0.0.1:9'];
export const ORDERS: Binding = { destination: 'orders', topic: 'topic-5f1c.a', bootstrapServers };
export const NOTES: Binding = { destination: 'notes', topic: 'topic-5f1c.b', bootstrapServers };
export const LINES: Binding = { ...NOTES, destination: 'lines', topic: 'topic-5f1c.c' };

export const ACTIVE: Params<'activate'> = {
  state: 'ACTIVE',
  contracts: [ORDER, NOTE],
  bindings: [ORDERS, NOTES],
};

export const ORDER_VALUES: OrderValues = {
  reference: 'ref-1001',
  quantity: '3',
  amount: '19.95',
  ratio: '0.25',
  express: true,
  channel: 'WEB',
  note: 'leave at the door',
  tags: ['gift', 'bulky', 'gift'],
  lines: [
    { sku: 'B-2', count: 2 },
    { sku: 'A-1', count: 1 },
  ],
};

export const METADATA: Metadata = {
  eventId: '7f3a1c52-9d0e-4b6f-8a21-3c5d7e9f0b14',
  occurredAt: '2026-01-02T03:04:05.678Z',
  tenant: 'acme',
  aggregateType: 'order',
  aggregateId: 'order-1001',
  correlationId: 'request-77',
};

type Encoding = Params<'encode'>;

export function encoding(values: Partial<OrderValues> = {}, rest: Partial<Encoding> = {}): Encoding {
  return { contract: ORDER, order: { ...ORDER_VALUES, ...values }, metadata: METADATA, ...rest };
}

export const twisted = (twist: Twist): Encoding => encoding({}, { twist });

export const carrying = (name: keyof Metadata, text: string): Encoding =>
  encoding({}, { metadata: { ...METADATA, [name]: text } });

export function parsing(content: string | Uint8Array, as: 'payload' | 'envelope' = 'payload') {
  return { bytes: toBase64(content), as };
}

export const LONE_SURROGATES = {
  high: 'a\ud800b',
  low: 'a\udc00',
  reversed: '\udc00\ud800',
  final: 'a\ud800',
};

/** The metadata that is free text, as far as the protocol goes. */
export const METADATA_TEXTS = ['aggregateType', 'aggregateId', 'correlationId'] as const;
