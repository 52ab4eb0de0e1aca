import fc from 'fast-check';
import { schemaSource } from '../../../fixtures/contracts/evidence/load-schema';
import { contribution, METADATA, outcome, seeded } from '../../../test-support/contracts';
import { compileCatalog, createEncoder, field, partitionKeyV1, sha256 } from '..';

const FIELDS = { a: field.string, b: field.int32 };
const note = (changes?, keywords?) => contribution(FIELDS, changes, keywords);

test.each([
  [{ topic: 'notes' }, 'INVALID_ARGUMENT contracts[0]: has "topic"'],
  [{ id: 'Shop' }, 'INVALID_ARGUMENT contracts[0].id'],
  [{ version: 0 }, 'INVALID_ARGUMENT contracts[0].version'],
  [{ version: '1' }, 'INVALID_ARGUMENT contracts[0].version'],
  [{ destination: 'kafka://notes' }, 'INVALID_ARGUMENT contracts[0].destination'],
  [{ payloadType: Object }, 'INVALID_TYPE contracts[0].payloadType'],
  [{ fieldOrder: 'ab' }, 'INVALID_ARGUMENT contracts[0].fieldOrder: must be a list'],
  [{ fieldOrder: ['b', 'a'] }, 'FIELD_MISMATCH contracts[0].fieldOrder'],
  [{ fieldOrder: ['a'] }, 'FIELD_MISMATCH contracts[0].fieldOrder'],
  [{ schema: undefined }, 'INVALID_ARGUMENT contracts[0].schema: must be an object'],
  [{ schema: { bytes: Buffer.from('{}'), sha256: sha256('') } }, 'DIGEST_MISMATCH contracts[0].schema'],
])('a contribution with %j is refused', (changes, refusal) => {
  expect(outcome(() => compileCatalog([note(changes)]))).toContain(refusal);
});

test.each([
  [{ required: ['c'] }, 'requires "c"'],
  [{ properties: { a: true }, additionalProperties: false }, 'does not allow the payload type\'s field "b"'],
])('a schema with %j is for another type', (keywords, problem) => {
  expect(outcome(() => compileCatalog([note({}, keywords)]))).toContain(
    `FIELD_MISMATCH contracts[0].schema: ${problem}`,
  );
});

test('two contracts share neither an identity nor a type', () => {
  const first = note();
  expect(outcome(() => compileCatalog([first, note()]))).toMatch(/^DUPLICATE .*"shop.note v1" appears twice/);
  expect(outcome(() => compileCatalog([first, { ...first, version: 2 }]))).toMatch(
    /^DUPLICATE .*share the type/,
  );
});

test('a shared schema is referred to, and counts in the digests', () => {
  const contract = note({}, { properties: { b: { $ref: 'urn:test:count' } } });
  const atLeast = (minimum) =>
    compileCatalog([contract], { sharedSchemas: [schemaSource({ $id: 'urn:test:count', minimum })] });
  const encode = (catalog) =>
    createEncoder(catalog).encode(new contract.payloadType({ a: '', b: 1 }), METADATA);
  expect(outcome(() => encode(atLeast(1)))).toBe('accepted');
  expect(outcome(() => encode(atLeast(2)))).toMatch(/^SCHEMA_VIOLATION \$\.b/);
  expect(atLeast(1).digest).not.toBe(atLeast(2).digest);
});

test('no order of contributions changes the catalog', () => {
  const all = [
    ...['a', 'a.b', 'b'].map((id) => note({ id })),
    ...[2, 10].map((version) => note({ version })),
  ];
  const wanted = compileCatalog(all);
  const shuffled = fc.shuffledSubarray(all, { minLength: all.length });
  fc.assert(
    fc.property(shuffled, (given) => void expect(compileCatalog(given)).toEqual(wanted)),
    seeded(20),
  );
});

test('changing the input afterwards changes nothing', () => {
  const contract = note({}, { properties: { b: { minimum: 1 } } });
  const catalog = compileCatalog([contract]);
  contract.fieldOrder.reverse();
  contract.schema.bytes.fill(0);
  expect(catalog.contracts[0].fieldOrder).toEqual(['a', 'b']);
  const payload = new contract.payloadType({ a: '', b: 0 });
  expect(outcome(() => createEncoder(catalog).encode(payload, METADATA))).toMatch(/^SCHEMA_VIOLATION/);
});

describe('the partition key', () => {
  const IDENTITY = { tenant: 'acme', destination: 'orders', aggregateType: 'order', aggregateId: '1' };

  test('differs wherever the same text is cut into type and id', () => {
    fc.assert(
      fc.property(fc.array(fc.constantFrom(...'a\0:é😀'), { minLength: 3 }), (characters) => {
        const keys = characters.slice(1).map((_, at) => {
          const [aggregateType, aggregateId] = [
            characters.slice(0, at + 1).join(''),
            characters.slice(at + 1).join(''),
          ];
          return String(partitionKeyV1({ ...IDENTITY, aggregateType, aggregateId }));
        });
        expect(new Set(keys).size).toBe(keys.length);
      }),
      seeded(200),
    );
  });

  test.each([
    [{ tenant: null }, 'INVALID_ARGUMENT tenant'],
    [{ tenant: 'Acme' }, 'INVALID_ARGUMENT tenant'],
    [{ destination: '' }, 'INVALID_ARGUMENT destination'],
    [{ aggregateType: 7 }, 'INVALID_ARGUMENT aggregateType'],
    [{ aggregateId: '\ud800' }, 'LONE_SURROGATE aggregateId'],
    [{ aggregateId: 'a'.repeat(1025) }, 'LIMIT_EXCEEDED aggregateId'],
  ])('case %# is refused', (changes, refusal) => {
    expect(outcome(() => partitionKeyV1({ ...IDENTITY, ...changes }))).toContain(refusal);
  });
});
