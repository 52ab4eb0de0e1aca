import fc from 'fast-check';
import { encoderFor, METADATA, outcome, seeded, textOf } from '../../../test-support/contracts';
import { Decimal, field, parseEnvelope, parsePayload, record } from '..';

class Line extends record({ sku: field.string }) {}

function write(type, value, options?) {
  const { Type, encode } = encoderFor({ value: type }, options);
  return textOf(encode(new Type({ value }), METADATA).payload);
}

describe('for any payload', () => {
  const fields = {
    text: field.string,
    small: field.int32,
    wide: field.int64,
    ratio: field.double,
    amount: field.decimal,
    flag: field.boolean,
    channel: field.enum('WEB', 'café "2"'),
    note: field.optional(field.string),
    lines: field.list(field.list(Line)),
  };
  const text = fc.string({
    unit: fc.oneof(fc.string({ unit: 'binary', maxLength: 1 }), fc.constantFrom(...'"\\\n\0a')),
  });
  const values = fc.record({
    text,
    small: fc.integer(),
    wide: fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
    ratio: fc.double({ noNaN: true, noDefaultInfinity: true }),
    amount: fc
      .stringMatching(/^-?(0|[1-9]\d{0,30})(\.\d{1,30})?([eE][+-]?\d{1,2})?$/)
      .map((digits) => new Decimal(digits)),
    flag: fc.boolean(),
    channel: fc.constantFrom('WEB', 'café "2"'),
    note: fc.option(text, { nil: undefined }),
    lines: fc.array(
      fc.array(
        text.map((sku) => new Line({ sku })),
        { maxLength: 3 },
      ),
      { maxLength: 3 },
    ),
  });
  const [one, other] = [encoderFor(fields), encoderFor(fields)];

  test('the bytes depend on the values alone, not on the encoder or the order of assignment', () => {
    fc.assert(
      fc.property(values, (given) => {
        const backwards = Object.fromEntries(Object.entries(given).reverse());
        expect(textOf(other.encode(new other.Type(backwards), METADATA).envelope)).toBe(
          textOf(one.encode(new one.Type(given), METADATA).envelope),
        );
      }),
      seeded(300),
    );
  });

  test('parsing gives every value back, and encoding that gives the same bytes', () => {
    fc.assert(
      fc.property(values, text, (given, suffix) => {
        const metadata = { ...METADATA, aggregateId: `id${suffix}` };
        const { envelope, payload } = one.encode(new one.Type(given), metadata);
        expect(textOf(envelope).endsWith(`"payload":${textOf(payload)}}`)).toBe(true);
        expect({ ...parseEnvelope(envelope) }).toMatchObject(metadata);
        const read = parsePayload(payload);
        const back = {
          ...read,
          wide: BigInt(String(read.wide)),
          ratio: Number(String(read.ratio)),
          amount: new Decimal(String(read.amount)),
          lines: read.lines.map((lines) => lines.map((line) => new Line(line))),
        };
        expect(back).toEqual({ ...given, ratio: given.ratio || 0 });
        expect(textOf(one.encode(new one.Type(back), metadata).envelope)).toBe(textOf(envelope));
      }),
      seeded(300),
    );
  });
});

class SpecialLine extends Line {}
class SpecialList extends Array {}
class SpecialDecimal extends Decimal {}
const toJSON = { toJSON: () => 'other' };

test.each([
  ['a number as a string', field.string, 1],
  ['a String object', field.string, new String('a')],
  ['a missing field', field.string, undefined],
  ['null as an optional', field.optional(field.string), null],
  ['a string as a boolean', field.boolean, 'true'],
  ['a fraction as an int32', field.int32, 1.5],
  ['an int32 too large', field.int32, 2 ** 31],
  ['a number as an int64', field.int64, 1],
  ['an int64 too large', field.int64, 2n ** 63n],
  ['a bigint as a double', field.double, 1n],
  ['a number as a decimal', field.decimal, 1.5],
  ['a subclass of Decimal', field.decimal, new SpecialDecimal('1')],
  ['a forged Decimal', field.decimal, Object.assign(Object.create(Decimal.prototype), { text: '1,"b":2' })],
  ['a value outside its enum', field.enum('A'), 'a'],
  ['a Set as a list', field.list(field.string), new Set()],
  ['a subclass of Array', field.list(field.string), new SpecialList()],
  ['a list with a hole', field.list(field.string), new Array(1)],
  ['a list with toJSON', field.list(field.string), Object.assign([], toJSON)],
  ['a plain object as a record', Line, { sku: 'a' }],
  ['a subclass of a record', Line, new SpecialLine({ sku: 'a' })],
  ['a record with toJSON', Line, new Line({ sku: 'a', ...toJSON })],
  ['a record with an undeclared field', Line, new Line({ sku: 'a', extra: 1 })],
])('%s is the wrong type', (_, type, value) => {
  expect(outcome(() => write(type, value))).toMatch(/^WRONG_TYPE \$\.value(\[0\])?: must be /);
});

test.each([[null], [{ value: 'a' }], [new Line({ sku: 'a' })]])('%j is no registered type', (payload) => {
  const { encode } = encoderFor({ value: field.string });
  expect(outcome(() => encode(payload, METADATA))).toMatch(/^WRONG_TYPE \$: .*registered payload type/);
});

test('values are refused, never repaired', () => {
  for (const value of [NaN, Infinity, -Infinity]) {
    expect(outcome(() => write(field.double, value))).toBe(
      'NON_FINITE_NUMBER $.value: is not a finite number',
    );
  }
  expect(outcome(() => write(field.string, 'a\udc00'))).toBe(
    'LONE_SURROGATE $.value: holds a lone surrogate',
  );
  for (const text of ['NaN', '01', '1.', '1,5', ' 1', '1\n', 1]) {
    expect(outcome(() => new Decimal(text))).toMatch(/^INVALID_ARGUMENT Decimal/);
  }
});

test('a schema violation names its place, and no value', () => {
  const keywords = { properties: { value: { items: { properties: { sku: { const: 'a' } } } } } };
  const lines = [new Line({ sku: 'a' }), new Line({ sku: 'secret' })];
  expect(outcome(() => write(field.list(Line), lines, { keywords }))).toBe(
    'SCHEMA_VIOLATION $.value[1].sku: is not a value that the schema allows',
  );
});

test.each([
  [{ maximum: 1 }, '1.00000000000000000001', false],
  [{ exclusiveMinimum: 0 }, '1e-400', true],
  [{ multipleOf: 0.01 }, '19.99', true],
  [{ maximum: 2 ** 51 }, '999999999999999', true],
  [{ const: 1 }, '1.0', true],
])('under %j, %s is judged by its digits', (value, digits, valid) => {
  const keywords = { properties: { value } };
  expect(outcome(() => write(field.decimal, new Decimal(digits), { keywords })) === 'accepted').toBe(valid);
});

test('a payload has no key that it only inherits', () => {
  const under = (keywords) => outcome(() => write(field.string, 'a', { keywords }));
  expect(under({ properties: { constructor: false } })).toBe('accepted');
  expect(under({ dependentRequired: { value: ['toString'] } })).toMatch(/^SCHEMA_VIOLATION/);
});

test('each field and item is read once', () => {
  const get = jest.fn(() => `read ${get.mock.calls.length}`);
  expect(write(Line, Object.defineProperty(new Line({}), 'sku', { get }))).toBe('{"value":{"sku":"read 1"}}');
  expect(write(field.list(field.string), Object.defineProperty([''], 0, { get }))).toBe(
    '{"value":["read 2"]}',
  );
});

test.each([
  ['grows', (list) => list.push(list[1])],
  ['shrinks', (list) => list.pop()],
  ['has an item replaced', (list) => (list[1] = new Line({ sku: 'c' }))],
])('a list that %s while it is read is refused', (_, change) => {
  const get = () => change(list) && 'a';
  const list = [Object.defineProperty(new Line({}), 'sku', { get }), new Line({ sku: 'b' })];
  expect(outcome(() => write(field.list(Line), list))).toBe(
    'LIST_CHANGED $.value: changed while it was read',
  );
});

const Pair = record({ a: field.boolean, b: field.optional(field.boolean) });

test.each([
  ['depth', 2, field.list(field.list(field.string)), [], [[]], '$.value[0]'],
  ['stringCharacters', 5, field.string, '😀😀😀😀😀', 'abcdef', '$.value'],
  ['stringBytes', 6, field.string, '€€', '€€a', '$.value'],
  ['arrayLength', 1, field.list(field.int32), [1], [1, 2], '$.value'],
  ['objectSize', 1, Pair, new Pair({ a: true }), new Pair({ a: true, b: true }), '$.value'],
  ['numberCharacters', 3, field.int64, -10n, -100n, '$.value'],
  ['numberExponent', 9, field.decimal, new Decimal('1e-9'), new Decimal('1e-10'), '$.value'],
  ['payloadBytes', 15, field.string, '€', '€a', '$'],
])('%s allows its limit and refuses one more', (name, limit, type, atLimit, past, path) => {
  const options = { limits: { [name]: limit } };
  expect(outcome(() => write(type, atLimit, options))).toBe('accepted');
  expect(outcome(() => write(type, past, options))).toBe(
    `LIMIT_EXCEEDED ${path}: exceeds the ${name} limit of ${limit}`,
  );
});

test("a field's name is within the string limits too", () => {
  expect(outcome(() => write(field.int32, 1, { limits: { stringCharacters: 4 } }))).toMatch(
    /^LIMIT_EXCEEDED/,
  );
});

test('envelopeBytes allows its limit and refuses one more', () => {
  const { Type, encode } = encoderFor({ value: field.string });
  const limits = { envelopeBytes: encode(new Type({ value: 'é' }), METADATA).envelope.length };
  expect(write(field.string, 'é', { limits })).toBe('{"value":"é"}');
  expect(outcome(() => write(field.string, 'éa', { limits }))).toContain('exceeds the envelopeBytes limit');
});

test.each([
  ['eventId', METADATA.eventId.toUpperCase()],
  ['eventId', '1","a":"'],
  ['occurredAt', '2026-01-02T03:04:05+01:00'],
  ['occurredAt', '2026-02-30T03:04:05Z'],
  ['occurredAt', '2026-01-02T03:04:05.1234567Z'],
  ['occurredAt', new Date(0)],
  ['tenant', 'Acme'],
  ['tenant', null],
  ['aggregateType', ' '],
  ['aggregateId', '\ud800'],
  ['correlationId', undefined],
])('the metadata %s: %j is refused', (name, value) => {
  const { Type, encode } = encoderFor({});
  expect(outcome(() => encode(new Type({}), { ...METADATA, [name]: value }))).toContain(` ${name}: `);
});

class Serializing extends record({}) {
  toJSON() {
    return 1;
  }
}

test.each([
  ['a map', () => record({ a: Map })],
  ['any object', () => record({ a: Object })],
  ['a made-up type', () => record({ a: { kind: 'string' } })],
  ['a subtype', () => record({ a: SpecialLine })],
  ['a custom serializer', () => record({ a: Serializing })],
  ['a list of optionals', () => field.list(field.optional(field.string))],
  ['an empty enum', () => field.enum()],
  ['a field that JavaScript would reorder', () => record({ 1: field.string })],
  ['a field that every object has', () => record({ constructor: field.string })],
  ['no fields object', () => record([])],
])('%s cannot be declared', (_, declare) => {
  expect(outcome(declare)).toMatch(/^INVALID_TYPE /);
});
