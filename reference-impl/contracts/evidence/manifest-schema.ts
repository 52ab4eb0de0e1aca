import { sha256 } from '../hashing/digest';
import type { SchemaSource } from '../schema/document';
import { DIALECT } from '../schema/meta-schemas';

export const EVIDENCE_SCHEMA_ID = 'urn:outbox-conformance:evidence-manifest:1';

const name = { type: 'string', pattern: '^[a-z0-9][a-z0-9./-]{0,127}$' };
const text = { type: 'string', minLength: 1, maxLength: 2000 };
const closed = (properties: object): object => ({
  type: 'object',
  required: Object.keys(properties),
  properties,
  additionalProperties: false,
});
const set = (items: object, minItems = 0): object => ({ type: 'array', uniqueItems: true, minItems, items });

const SCHEMA = {
  $schema: DIALECT,
  $id: EVIDENCE_SCHEMA_ID,
  ...closed({
    formatVersion: { const: 1 },
    level: { const: 'R1' },
    parts: set(
      closed({
        id: name,
        status: { enum: ['passed', 'failed', 'not-run'] },
        summary: text,
        counts: { type: 'object', additionalProperties: { type: 'integer', minimum: 0 } },
      }),
    ),
    provenClaims: set(closed({ id: name, text, provenBy: set(name, 1) })),
    unsupportedClaims: set(closed({ id: name, text, reason: text }), 1),
  }),
};

/** Fresh bytes each time, because a buffer cannot be frozen. */
export function evidenceSchema(): SchemaSource {
  const bytes = Buffer.from(`${JSON.stringify(SCHEMA, null, 2)}\n`);
  return { bytes, sha256: sha256(bytes) };
}
