import Ajv2020 from 'ajv/dist/2020';
import fc from 'fast-check';
import { loadSchema, schemaSource } from '../../../fixtures/contracts/evidence/load-schema';
import { outcome, seeded } from '../../../test-support/contracts';
import { createSchemaRegistry, META_SCHEMA_PINS, sha256 } from '..';

const $id = 'urn:test:a';
const registryOf = (keywords, limits?) => createSchemaRegistry([schemaSource({ $id, ...keywords })], limits);
const many = (count, item) => Array.from({ length: count }, (_, index) => item(index));
const named = (count, value) => Object.fromEntries(many(count, (index) => [`p${index}`, value]));

describe('start-up', () => {
  test.each([
    [{ $id: undefined }, 'UNSUPPORTED_SCHEMA schemas[0]: must be an object whose $id is a URN'],
    [{ $id: 'URN:test:a' }, '$id is a URN with a lowercase scheme'],
    [{ $id: 'https://example.com/a' }, '$id is a URN with a lowercase scheme'],
    [
      { $schema: 'http://json-schema.org/draft-07/schema#' },
      'must be https://json-schema.org/draft/2020-12/schema',
    ],
    [
      { 'x-shared': [{ $ref: 'other.json' }] },
      'UNSUPPORTED_SCHEMA urn:test:a#/x-shared/0/$ref: "other.json" must be',
    ],
    [{ items: { $id: null } }, 'UNSUPPORTED_SCHEMA urn:test:a#/items: a nested $id is refused'],
    ...['$anchor', '$dynamicRef', '$dynamicAnchor', '$recursiveRef', '$recursiveAnchor'].map((keyword) => [
      { examples: [{ [keyword]: 'a' }] },
      `urn:test:a#/examples/0: ${keyword} is refused`,
    ]),
    [{ items: { minLength: -1 } }, 'INVALID_SCHEMA urn:test:a#/items/minLength'],
    [{ $ref: 'other.json' }, 'must be a JSON Pointer fragment, or a URN'],
    [{ $ref: '#name' }, 'must be a JSON Pointer fragment, or a URN'],
    [{ $ref: '#/%' }, 'must be a JSON Pointer fragment, or a URN'],
    [{ $ref: 'urn:test:b' }, 'UNKNOWN_SCHEMA urn:test:a#/$ref'],
    [{ $ref: '#/enum/0', enum: [{}] }, 'names no subschema'],
    [{ allOf: [{ $ref: '#' }] }, 'its references loop'],
    [{ format: 'hostname' }, 'the format "hostname" cannot be asserted'],
    [{ format: 'toString' }, 'cannot be asserted'],
    [{ nullable: true }, 'nullable is not part of Draft 2020-12'],
    [{ properties: { ['__proto__']: true } }, 'Ajv would skip the name "__proto__"'],
    [{ pattern: '(?=a)' }, 'a lookahead needs a backtracking engine'],
    [{ pattern: '(?<!a)' }, 'a lookbehind needs a backtracking engine'],
    [{ patternProperties: { '(a)\\1': true } }, 'a backreference needs a backtracking engine'],
    [{ pattern: '(?i)a' }, 'Invalid regular expression'],
    [{ pattern: 'a{1001}' }, 'invalid repeat count'],
    [{ pattern: 'a{1000}b{1000}'.repeat(3) }, 'the limit of 5000 steps'],
    [{ pattern: 'a'.repeat(2001) }, 'the limit of 2000 characters'],
  ])('case %# is refused', (keywords, refusal) => {
    expect(outcome(() => registryOf(keywords))).toContain(refusal);
  });

  test.each([
    ['YAML', schemaSource(`$id: ${$id}`), 'MALFORMED_JSON schemas[0] at $'],
    [
      'a duplicate key',
      schemaSource(`{"$id":"${$id}","not":{},"not":{}}`),
      'DUPLICATE_KEY schemas[0] at $.not',
    ],
    ['another digest', { ...schemaSource({ $id }), sha256: sha256('') }, 'DIGEST_MISMATCH schemas[0]'],
    ['no digest', { bytes: Buffer.from('{}') }, 'INVALID_ARGUMENT schemas[0].sha256'],
    ['text for bytes', { bytes: '{}', sha256: sha256('{}') }, 'INVALID_ARGUMENT schemas[0].bytes'],
  ])('a source with %s is refused', (_, source, refusal) => {
    expect(outcome(() => createSchemaRegistry([source]))).toContain(refusal);
  });

  test('one $id cannot have two texts', () => {
    const sources = [schemaSource({ $id }), schemaSource({ $id, title: 'b' })];
    expect(outcome(() => createSchemaRegistry(sources))).toMatch(/^DUPLICATE schemas/);
  });

  test('a file saved on Windows loads, with its digest in capitals', () => {
    const { bytes, sha256 } = schemaSource(`\ufeff{\r\n  "$id": "${$id}"\r\n}\r\n`);
    expect(createSchemaRegistry([{ bytes, sha256: sha256.toUpperCase() }]).schemas).toEqual([
      { id: $id, sha256 },
    ]);
  });

  test.each([
    ['oneOf', (count) => ({ oneOf: many(count, (index) => ({ const: index })) })],
    ['properties', (count) => ({ items: { properties: named(count - 1, { type: 'string' }) } })],
    ['dependentRequired', (count) => ({ dependentRequired: { a: many(count - 1, String) } })],
  ])('%s compiles at the greatest breadth, and is refused past it', (_, keywords) => {
    expect(loadSchema(keywords(1000))('1')).toBe(true);
    expect(outcome(() => registryOf(keywords(1001)))).toContain('the limit of 1000 subschemas side by side');
  });

  test.each(Object.keys(META_SCHEMA_PINS))('a change to %s is noticed', (id) => {
    const { schema } = new Ajv2020().schemas[id];
    schema.description = 'changed';
    const result = outcome(() => createSchemaRegistry([]));
    delete schema.description;
    expect(result).toBe(`META_SCHEMA_MISMATCH ${id}: differs from the pinned meta-schema`);
  });

  test('any object of keywords loads and answers, or is refused', () => {
    const keyword = fc.constantFrom(
      ...`type enum const required items prefixItems contains properties patternProperties allOf oneOf not if then
        $ref $defs pattern format minimum multipleOf uniqueItems dependentRequired unevaluatedItems
        unevaluatedProperties propertyNames valueOf $async resolvedRef`.split(/\s+/),
    );
    const { schema, value } = fc.letrec((tie) => ({
      schema: fc.dictionary(keyword, tie('value'), { maxKeys: 2 }),
      value: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(true, false, null, 0, 2, '#', 'array', 'uuid'),
        tie('schema'),
        fc.array(tie('value'), { maxLength: 2 }),
      ),
    }));
    fc.assert(
      fc.property(schema, value, (keywords, instance) => {
        expect(outcome(() => loadSchema(keywords)(JSON.stringify(instance)))).toMatch(
          /^accepted|^\w+_SCHEMA /,
        );
      }),
      seeded(500),
    );
  });
});

describe('validation', () => {
  test('takes bytes, and the id of a loaded schema', () => {
    const { validate } = registryOf({});
    expect(outcome(() => validate($id, {}))).toMatch(/^INVALID_ARGUMENT/);
    expect(outcome(() => validate('urn:test:b', Buffer.from('1')))).toMatch(/^UNKNOWN_SCHEMA urn:test:b/);
  });

  test('a verdict has a path through references, and hides a key that may be data', () => {
    const keywords = { additionalProperties: { items: { $ref: '#/$defs/a' } }, $defs: { a: { maximum: 1 } } };
    expect(registryOf(keywords).validate($id, Buffer.from('{"4111111111111111":[1,2]}'))).toEqual({
      valid: false,
      path: '$.*[1]',
      keyword: 'maximum',
      problem: "breaks the schema's maximum",
    });
  });

  test('branches that meet again in one reference are judged once', () => {
    const again = { items: { $ref: '#' } };
    expect(loadSchema({ allOf: [again, again, again] })('['.repeat(32) + ']'.repeat(32))).toBe(true);
  });

  test('a recursion that outgrows the stack is a refusal, and the registry goes on working', () => {
    const chain = many(29, (index) => [index, { $ref: `#/$defs/${index + 1}` }]);
    const $defs = {
      ...Object.fromEntries(chain),
      29: { items: { $ref: '#' }, properties: named(500, { minimum: 1 }) },
    };
    const { validate } = registryOf({ $ref: '#/$defs/0', $defs }, { depth: 64 });
    expect(outcome(() => validate($id, Buffer.from('['.repeat(64) + ']'.repeat(64))))).toMatch(
      /^LIMIT_EXCEEDED/,
    );
    expect(validate($id, Buffer.from('[[]]'))).toEqual({ valid: true });
  });

  test('numbers are judged as big-integer arithmetic judges them', () => {
    const SCALE = 10n ** 20n;
    const near = fc.tuple(
      fc.constantFrom(0n, 1n, 10n ** 15n, 2n ** 51n, 2n ** 53n, -(2n ** 63n)),
      fc.bigInt(1n, 9n),
    );
    const offset = fc.constantFrom(0n, 1n, -1n, SCALE / 10n, SCALE, -SCALE);
    fc.assert(
      fc.property(near, offset, offset, ([base, step], a, b) => {
        const [value, limit, divisor] = [base * SCALE + a, base * SCALE + b, (step * SCALE) / 10n];
        const holds = (keywords) => loadSchema(`{${keywords}}`)(`${value}e-20`);
        expect(holds(`"minimum":${limit}E-20`)).toBe(value >= limit);
        expect(holds(`"exclusiveMaximum":${limit}.0e-20`)).toBe(value < limit);
        expect(holds(`"enum":[${limit}.00e-20]`)).toBe(value === limit);
        expect(holds(`"multipleOf":${divisor}e-20`)).toBe(value % divisor === 0n);
        expect(holds('"type":"integer"')).toBe(value % SCALE === 0n);
        expect(loadSchema({ uniqueItems: true })(`[[${value}e-20],[${limit}.0e-20]]`)).toBe(value !== limit);
      }),
      seeded(100),
    );
  });
});
