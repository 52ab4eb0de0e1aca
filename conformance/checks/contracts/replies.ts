import type { SchemaObject } from 'ajv';
import { shape } from '../../driver/shape';
import { LIMIT_NAMES, type Method, type Refusal, type Result } from './protocol';

const text = { type: 'string' };
const name = { type: 'string', minLength: 1 };
const base64 = { type: 'string', pattern: '^[A-Za-z0-9+/]*={0,2}$' };
const count = { type: 'integer', minimum: 0 };
const list = (items: object): SchemaObject => ({ type: 'array', items });
const orNull = (schema: SchemaObject): SchemaObject => ({ ...schema, nullable: true });
const object = (
  required: Record<string, object>,
  optional: Record<string, SchemaObject> = {},
): SchemaObject => ({
  type: 'object',
  required: Object.keys(required),
  properties: {
    ...required,
    ...Object.fromEntries(Object.entries(optional).map(([key, schema]) => [key, orNull(schema)])),
  },
});

const cards = list(object({ id: text, role: text, readiness: text }));
const limits = object(
  Object.fromEntries(LIMIT_NAMES.map((limit) => [limit, { type: 'integer', minimum: 1 }])),
);

export const readRefusal = shape<Refusal>(
  'a refusal',
  object({ refused: text }, { resources: count, reads: count }),
);

export const READ_RESULT: { [M in Method]: (value: unknown) => Result<M> } = {
  hello: shape('hello', object({ name, capabilities: list(text), limits }, { evidenceParts: list(name) })),
  compileCatalog: shape(
    'compileCatalog',
    object({ contractIds: list(text), catalogDigest: name, schemaDigest: name }),
  ),
  activate: shape(
    'activate',
    object({ state: text, readiness: text, settingsDigest: text, resources: count, cards, contracts: {} }),
  ),
  cards: shape('cards', object({ cards })),
  forge: shape('forge', object({})),
  partitionKey: shape('partitionKey', object({ key: base64 })),
  encode: shape('encode', object({ envelope: base64, validated: base64 }, { reads: count })),
  parse: shape('parse', object({ json: text })),
  loadSchemas: shape('loadSchemas', object({})),
  validate: shape('validate', object({ valid: { type: 'boolean' } })),
  metaSchemas: shape('metaSchemas', object({ pins: list(object({ id: text, sha256: text })) })),
  combineEvidence: shape(
    'combineEvidence',
    object({
      manifest: base64,
      schemaId: name,
      schemas: list(object({ bytes: base64, sha256: text })),
      unsupportedClaims: list(name),
    }),
  ),
  checkEvidence: shape('checkEvidence', object({})),
};
