import { describeError, toError } from './errors';

const circular = new Error('round');
circular.cause = circular;
const unreadable = {
  get message() {
    throw new Error('no');
  },
};

test('an Error passes as it is, and anything else becomes the cause of one', () => {
  const error = new Error('refused');
  expect(toError(error)).toBe(error);
  for (const thrown of ['text', undefined, null, 7, Symbol('s'), Object.create(null), unreadable]) {
    expect(toError(thrown)).toBeInstanceOf(Error);
    expect(toError(thrown).cause).toBe(thrown);
  }
});

test('describes the chain of causes and no other property', () => {
  const error = Object.assign(new TypeError('outer', { cause: new Error('inner') }), { request: 'secret' });
  expect(describeError(error)).toBe('TypeError: outer\nCaused by: Error: inner');
  expect(describeError(error, { frames: true })).toMatch(/^TypeError: outer\n {4}at .*errors\.test/);
});

test("describes the members of an AggregateError, which is how Node reports a host's refusals", () => {
  const error = new AggregateError([new Error('connect ECONNREFUSED ::1'), new Error('second')]);
  expect(describeError(error)).toBe('AggregateError\nCaused by: Error: connect ECONNREFUSED ::1');
});

test.each([
  ['a NUL and a lone surrogate', new Error('a\0b\ud800')],
  ['a pair that the limit cuts in two', new Error('😀'.repeat(500_000))],
  ['a circular cause', circular],
  ['a getter that throws', unreadable],
])('gives bounded, storable text for %s', (_, error) => {
  const text = describeError(error, { frames: true });
  expect(text.length).toBeLessThan(21_000);
  expect(text.isWellFormed()).toBe(true);
  expect(text).not.toContain('\0');
});
