import { anEvent } from '../../test-support/outbox-events';
import { validateEvent } from './outbox-event';

const identifiers = [
  'eventId',
  'eventType',
  'aggregateType',
  'aggregateId',
  'correlationId',
  'idempotencyKey',
];

test.each([
  ...identifiers.flatMap((field) => ['', '  ', undefined, 'a\0', 'a\ud800'].map((value) => [field, value])),
  ['eventId', 'x'.repeat(256)],
  ...[
    '2025-01-01T00:00:00',
    '2025-01-01',
    'now',
    '2025-02-30T00:00:00Z',
    '2025-13-01T00:00:00Z',
    '0000-01-01T00:00:00Z',
    '2025-01-01T00:00:00.1234567Z',
    '0001-01-01T00:00:00+14:00',
    '9999-12-31T23:59:59-12:00',
    new Date(0),
  ].map((value) => ['occurredAt', value]),
  ...['', '{"a":secret', '{} {}', '"\ud800"', { a: 1 }, null].map((value) => ['payload', value]),
])('refuses %s = %j', (field, value) => {
  expect(() => validateEvent(anEvent('e', { [field]: value }))).toThrow(new RegExp(`^${field} must`));
});

test.each([
  { occurredAt: '2024-02-29T23:59:59.999999+14:00' },
  { occurredAt: '1969-12-31t00:00:00z' },
  { aggregateId: '注文 😀' },
  { payload: ' null ' },
  { payload: '"\\u0000\\ud800"' },
])('accepts %j', (overrides) => {
  expect(() => validateEvent(anEvent('e', overrides))).not.toThrow();
});
