import { excerpt } from '../../support/excerpt';
import { checksOf, type Fork } from './fork';
import { MALFORMED } from './malformed';
import type { SchemaBytes } from './protocol';
import { DIALECT, exactBytes, PROBE_ID, schemaOf, toBase64 } from './samples';

type Content = string | Uint8Array;

export async function isValid(fork: Fork, what: string, content: Content, schemaId = PROBE_ID) {
  return (await fork.offers(what, 'validate', { schemaId, bytes: toBase64(content) }))?.valid === true;
}

export async function expectInvalid(fork: Fork, documents: Record<string, Content>): Promise<void> {
  for (const [what, content] of Object.entries(documents))
    fork.expect(!(await isValid(fork, what, content)), `${what} not to be valid`, 'valid');
}

type Values = [valid: string[], invalid: string[]];

export async function expectVerdicts(fork: Fork, what: string, schemas: SchemaBytes[], ...values: Values) {
  await fork.accepts(`a schema with ${what}`, 'loadSchemas', { schemas });
  for (const text of values.flat()) {
    const wanted = values[0].includes(text) ? 'valid' : 'invalid';
    const found = (await isValid(fork, excerpt(text, 60), text)) ? 'valid' : 'invalid';
    fork.expect(wanted === found, `${excerpt(text, 60)} to be ${wanted} under ${what}`, found);
  }
}

/** A subschema as text, the values that it allows, and those that it does not. */
type Case = [schema: string, ...Values];

/** Each value is put in an object, as a payload is one. */
async function expectCases(fork: Fork, cases: readonly Case[]): Promise<void> {
  const held = (value: string): string => `{"a":${value}}`;
  for (const [schema, valid, invalid] of cases) {
    const text = `{"$schema":"${DIALECT}","$id":"${PROBE_ID}","properties":{"a":${schema}}}`;
    await expectVerdicts(fork, schema, [exactBytes(text)], valid.map(held), invalid.map(held));
  }
}

const KEYWORDS: Case[] = [
  ['{"type":"integer"}', ['1', '1.0'], ['1.5', '"1"', 'null']],
  [
    '{"type":"string","minLength":2,"maxLength":2}',
    ['"ab"', '"\u{1f600}\u{1f600}"'],
    ['"a"', '"\u{1f600}"', '12'],
  ],
  [
    '{"type":"object","required":["b"],"properties":{"b":{"default":1}},"additionalProperties":false}',
    ['{"b":1}'],
    ['{}', '{"b":1,"c":2}'],
  ],
  ['{"type":"array","prefixItems":[{"type":"string"}],"items":false}', ['["b"]'], ['[1]', '["b","c"]']],
  ['{"type":"object","dependentRequired":{"b":["c"]}}', ['{}', '{"b":1,"c":1}'], ['{"b":1}']],
  [
    '{"type":"object","allOf":[{"properties":{"b":true}}],"unevaluatedProperties":false}',
    ['{"b":1}'],
    ['{"c":1}'],
  ],
  ['{"oneOf":[{"type":"integer"},{"type":"number","minimum":2}]}', ['1', '2.5'], ['2', '1.5']],
  ['{"type":"array","uniqueItems":true}', ['[1,"1"]'], ['[1,1]', '[{"b":1,"c":2},{"c":2,"b":1}]']],
  ['{"type":"string","pattern":"b+"}', ['"abc"'], ['"ac"']],
  ['{"type":"array","allOf":[{"prefixItems":[true]}],"unevaluatedItems":false}', ['[1]'], ['[1,2]']],
  [
    '{"type":"array","contains":{"const":1},"minContains":2,"maxContains":3}',
    ['[1,0,1]'],
    ['[1,0]', '[1,1,1,1]'],
  ],
  ['{"type":"object","dependentSchemas":{"b":{"maxProperties":1}}}', ['{"b":1}'], ['{"b":1,"c":1}']],
  [
    '{"type":"object","propertyNames":{"maxLength":1},"patternProperties":{"^b":{"type":"null"}}}',
    ['{"b":null,"c":1}'],
    ['{"b":1}', '{"cc":1}'],
  ],
  [
    '{"type":"number","if":{"minimum":5},"then":{"exclusiveMaximum":7},"else":{"not":{"const":1}}}',
    ['2', '6'],
    ['1', '7'],
  ],
  ['{"enum":[1,"b",null]}', ['1', 'null'], ['true', '"1"', '"B"']],
  // Drafts before 2019-09 ignore what stands beside a $ref.
  [
    '{"type":"number","maximum":5,"$ref":"#/properties/a/$defs/b","$defs":{"b":{"type":"integer"}}}',
    ['5'],
    ['6', '1.5'],
  ],
];

const format = (name: string, valid: string, ...invalid: string[]): Case => [
  `{"type":"string","format":"${name}"}`,
  [`"${valid}"`],
  invalid.map((text) => `"${text}"`),
];

const FORMATS: Case[] = [
  format(
    'date-time',
    '2026-01-02T03:04:05.678Z',
    'yesterday',
    '2026-02-30T03:04:05Z',
    '2026-01-02',
    '2026-01-02T03:04:05',
  ),
  format('date', '2024-02-29', '2026-13-01', '2026-02-29'),
  format('time', '03:04:05Z', '25:04:05Z'),
  format('uuid', '7f3a1c52-9d0e-4b6f-8a21-3c5d7e9f0b14', '7f3a1c52', '7f3a1c52-9d0e-4b6f-8a21-3c5d7e9f0b1g'),
  format('email', 'someone@example.com', 'someone'),
  format('uri', 'https://example.com/a?b#c', 'not a uri', '/relative'),
  [
    '{"type":"array","items":{"anyOf":[{"type":"null"},{"type":"string","format":"date"}]}}',
    ['[null,"2026-01-02"]'],
    ['[null,"yesterday"]'],
  ],
];

const NUMBERS: Case[] = [
  ['{"type":"number","maximum":9007199254740992}', ['9007199254740992'], ['9007199254740993']],
  ['{"type":"number","maximum":9223372036854775807}', ['9223372036854775807'], ['9223372036854775808']],
  ['{"type":"number","minimum":0.1}', ['0.1'], ['0.09999999999999999999']],
  ['{"type":"integer"}', ['9007199254740993'], ['1.0000000000000000001']],
  ['{"const":9007199254740993}', ['9007199254740993'], ['9007199254740992']],
  ['{"type":"number","multipleOf":2}', ['9007199254740994'], ['9007199254740993']],
];

export const VALIDATION_CHECKS = checksOf('registry', [
  {
    id: 'contracts/validation/draft-2020-12',
    rule: 'Payloads are judged by Draft 2020-12 as they are, and only against a schema that was loaded.',
    remedy: "Use the validator's 2020-12 dialect, with coercion, defaults and removal of properties off.",
    async run(fork) {
      await expectCases(fork, KEYWORDS);
      const absent = await isValid(fork, 'an unknown schema id', '{}', 'urn:conformance:absent:1');
      fork.expect(!absent, 'nothing to be valid under a schema that was not loaded', 'valid');
      const schemas = [schemaOf({}, 'urn:conformance:other:1')];
      await fork.accepts('a registry of another schema', 'loadSchemas', { schemas });
      const previous = await isValid(fork, 'a schema of the previous registry', '{}');
      fork.expect(!previous, 'nothing to be valid under a schema of the previous registry', 'valid');
    },
  },
  {
    id: 'contracts/validation/formats-asserted',
    rule: 'Formats are asserted: date-time, date, time, uuid, email and uri at least.',
    remedy: 'Turn on format assertion: in Draft 2020-12 it is off by default.',
    run: (fork) => expectCases(fork, FORMATS),
  },
  {
    id: 'contracts/validation/exact-numbers',
    level: 'hardening',
    rule: 'A number that fits its schema only after rounding is invalid.',
    remedy: 'Compare numbers as big integers or decimals, in the schema and in the payload.',
    run: (fork) => expectCases(fork, NUMBERS),
  },
  {
    id: 'contracts/validation/strict-bytes',
    rule: 'Validation takes UTF-8 bytes and parses them strictly, so malformed input is never valid.',
    remedy: "Give the validator the strict parser's tree, not the tree of its own JSON reader.",
    async run(fork) {
      await expectVerdicts(fork, 'no constraints', [schemaOf({})], ['{"a":1}'], []);
      await expectInvalid(fork, MALFORMED);
    },
  },
]);
