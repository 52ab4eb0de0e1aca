import { OutboxRelayFailureReport as Report } from './failure-report';

const facts = {
  eventId: 'e',
  eventType: 't',
  aggregateId: 'a',
  correlationId: 'c',
  attemptCount: 1,
  cause: new Error('refused'),
};
const retry = { ...facts, code: 'OUTBOX_PUBLISH_FAILED', nextAttemptAt: '2025-01-01T00:00:00.000Z' };
const dead = { ...facts, code: 'OUTBOX_DEAD_LETTER' };

describe.each([
  ['retryableFailure', retry, dead.code],
  ['deadLetter', dead, retry.code],
])('%s', (factory, valid, otherCode) => {
  test('has exactly the eight fields, whatever else it is given', () => {
    const report = Report[factory]({ ...valid, payload: '{}', idempotencyKey: 'k' });
    expect({ ...report }).toStrictEqual({ nextAttemptAt: null, ...valid });
  });

  test('cannot be changed', () => {
    expect(() => (Report[factory](valid).attemptCount = 2)).toThrow(/read only/);
  });

  const refusals = [
    ...[otherCode, 'OUTBOX_OTHER', undefined].map((value) => ['code', value]),
    ...['eventId', 'eventType', 'aggregateId', 'correlationId'].flatMap((field) =>
      ['', ' \t\n', null, undefined, 7].map((value) => [field, value]),
    ),
    ...[0, -1, 1.5, NaN, Infinity, '1', undefined].map((value) => ['attemptCount', value]),
    ...[null, undefined, ''].map((value) => ['cause', value]),
  ];
  test.each(refusals)('refuses %s = %p', (field, value) => {
    expect(() => Report[factory]({ ...valid, [field]: value })).toThrow(new RegExp(`^${field} must`));
  });
});

test.each([null, undefined, '', 'soon'])('a retry refuses nextAttemptAt = %p', (nextAttemptAt) => {
  expect(() => Report.retryableFailure({ ...retry, nextAttemptAt })).toThrow('nextAttemptAt must be a time');
});

test.each([retry.nextAttemptAt, ''])('a dead letter refuses nextAttemptAt = %p', (nextAttemptAt) => {
  expect(() => Report.deadLetter({ ...dead, nextAttemptAt })).toThrow('nextAttemptAt must be absent');
});
