import type { SchemaObject } from 'ajv';
import { shape } from '../../driver/shape';
import { LIMIT_NAMES, type Method, type Refusal, type Result } from './protocol';

const text = { type: 'string' };
const name = { type: 'string', minLength: 1 };
const base64 = { type: 'string', pattern: '^[A-Za-z0-9+/]*={0,2}$' };
const count = { type: 'integer', minimum: 0 };
const list = (items: object): SchemaObject => ({ type: 'array', items });
const object = (required: Record<string, object>, optional: Record<string, object> = {}): SchemaObject => {
  const nullable = Object.entries(optional).map(([key, schema]) => [key, { ...schema, nullable: true }]);
  const properties: unknown = { ...required, ...Object.fromEntries(nullable) };
  return { type: 'object', required: Object.keys(required), properties };
};

const cards = list(object({ id: text, role: text, readiness: text }));
const limits = object(Object.fromEntries(LIMIT_NAMES.map((limit) => [limit, { ...count, minimum: 1 }])));
const schemas = list(object({ bytes: base64, sha256: text }));
const refusal = object({ refused: text }, { resources: count, reads: count });

export const RESULTS: Record<Method, SchemaObject> = {
  hello: object({ name, capabilities: list(text), limits }, { evidenceParts: list(name) }),
  compileCatalog: object({ contractIds: list(text), catalogDigest: name, schemaDigest: name }),
  activate: object({
    state: text,
    readiness: text,
    settingsDigest: text,
    resources: count,
    cards,
    contracts: {},
  }),
  cards: object({ cards }),
  forge: object({}),
  partitionKey: object({ key: base64 }),
  encode: object({ envelope: base64, validated: base64 }, { reads: count }),
  parse: object({ json: text }),
  loadSchemas: object({}),
  validate: object({ valid: { type: 'boolean' } }),
  metaSchemas: object({ pins: list(object({ id: text, sha256: text })) }),
  combineEvidence: object({ manifest: base64, schemaId: name, schemas, unsupportedClaims: list(name) }),
  checkEvidence: object({}),
};

export const readRefusal = shape<Refusal>('a refusal', refusal);

export const readResult = <M extends Method>(method: M, value: unknown): Result<M> =>
  shape<Result<M>>(method, RESULTS[method])(value);
