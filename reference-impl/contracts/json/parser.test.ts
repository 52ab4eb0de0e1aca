import fc from 'fast-check';
import { MALFORMED } from '../../../conformance/checks/contracts/malformed';
import { outcome, seeded } from '../../../test-support/contracts';
import { Decimal, parseEnvelope, parsePayload } from '..';

const parse = (content, limits?) => parsePayload(Buffer.from(content), limits);
const asDoubles = (value) =>
  JSON.stringify(value, (_, member) => (member instanceof Decimal ? Number(member.text) : member));

describe('agreement with JSON.parse', () => {
  test('on valid input, however it is spaced or escaped', () => {
    const escapeAll = (text) =>
      text.replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
    const value = fc.jsonValue({ stringUnit: 'binary', maxDepth: 6 });
    fc.assert(
      fc.property(value, fc.constantFrom('', '\t', '\r\n '), fc.boolean(), (given, indent, escaped) => {
        const plain = JSON.stringify(given, undefined, indent);
        const text = escaped ? escapeAll(plain) : plain;
        expect(asDoubles(parse(text))).toBe(JSON.stringify(JSON.parse(text)));
      }),
      seeded(1000),
    );
  });

  test('on what is JSON at all, after a random edit', () => {
    const piece = fc.constantFrom(
      '',
      ...'{}[],:"\\/*-+.eE01u \t\n\v\f\0\x7f\u00a0\u2028\ufeff',
      '//',
      '/**/',
    );
    const STRICTER = /^(DUPLICATE_KEY|LONE_SURROGATE|LIMIT_EXCEEDED)/;
    fc.assert(
      fc.property(fc.json({ maxDepth: 2 }), fc.nat(), fc.nat(1), piece, (json, place, cut, put) => {
        const at = place % (json.length + 1);
        const text = json.slice(0, at) + put + json.slice(at + cut);
        const result = outcome(() => parse(text));
        if (result === 'accepted') expect(asDoubles(parse(text))).toBe(JSON.stringify(JSON.parse(text)));
        else if (!STRICTER.test(result)) expect(() => JSON.parse(text)).toThrow();
      }),
      seeded(3000),
    );
  });
});

test('a number that a double would change keeps its digits', () => {
  const numbers = ['9007199254740993', '10.50', '1E2', '-0', '1e400'];
  expect(parse(`[1,-2.5,${numbers.join()}]`)).toEqual([1, -2.5, ...numbers.map((text) => new Decimal(text))]);
});

test('__proto__ and constructor are keys like any other', () => {
  const value = parse('{"__proto__":{"a":1},"constructor":2}');
  expect(Object.keys(value)).toEqual(['__proto__', 'constructor']);
  expect(value.a).toBeUndefined();
});

test.each(Object.entries(MALFORMED))('%s is refused', (_, content) => {
  expect(outcome(() => parse(content))).not.toBe('accepted');
});

test.each([
  ['{"a":[{"b":1,"b":2}]}', 'DUPLICATE_KEY $.a[0].b: is a duplicate key'],
  ['{"ann@example.com":1,"ann@example.com":2}', 'DUPLICATE_KEY $.*: is a duplicate key'],
  [[0x22, 0xc0, 0x22], 'MALFORMED_UTF8 $: is not valid UTF-8'],
  ['{} 1', 'TRAILING_DATA $: has data after the value'],
  ['["\\ud800"]', 'LONE_SURROGATE $[0]: holds a lone surrogate'],
  ['{"a":NaN}', 'MALFORMED_JSON $.a: expected a value before offset 8'],
  ['\ufeff{}', 'MALFORMED_JSON $: expected a value before offset 1'],
])('the refusal of %j names its place and cause', (content, refusal) => {
  expect(outcome(() => parse(content))).toBe(refusal);
});

test('text is not taken for bytes', () => {
  expect(outcome(() => parsePayload('{}'))).toMatch(/^INVALID_ARGUMENT .*UTF-8 bytes/);
});

test.each([
  ['depth', 2, '[{}]', '[{"a":[]}]', '$[0].a'],
  ['stringCharacters', 2, '["😀😀"]', '["😀ab"]', '$[0]'],
  ['stringBytes', 3, '["\\u20ac"]', '["\\u20aca"]', '$[0]'],
  ['arrayLength', 2, '[1,2]', '[1,2,3]', '$'],
  ['objectSize', 1, '{"a":1}', '{"a":1,"b":2}', '$'],
  ['numberCharacters', 4, '-1.5', '-1.55', '$'],
  ['numberExponent', 5, '[1e5,0.00001,0e5]', '[10e5]', '$[0]'],
  ['payloadBytes', 4, '"é"', '"éa"', '$'],
])('%s allows its limit and refuses one more', (name, limit, atLimit, past, path) => {
  expect(outcome(() => parse(atLimit, { [name]: limit }))).toBe('accepted');
  expect(outcome(() => parse(past, { [name]: limit }))).toBe(
    `LIMIT_EXCEEDED ${path}: exceeds the ${name} limit of ${limit}`,
  );
});

test('an envelope has its own size limit, and one more level', () => {
  const limits = { depth: 1, payloadBytes: 2, envelopeBytes: 4 };
  expect(parseEnvelope(Buffer.from('[[]]'), limits)).toEqual([[]]);
  expect(outcome(() => parseEnvelope(Buffer.from('[[] ]'), limits))).toContain('envelopeBytes limit of 4');
});

test.each([{ depth: 0 }, { depth: 65 }, { arrayLength: 1.5 }, { payloadBytes: Infinity }, { deep: 1 }])(
  'the limits %j are refused',
  (limits) => expect(outcome(() => parse('1', limits))).toMatch(/^INVALID_ARGUMENT limits/),
);
