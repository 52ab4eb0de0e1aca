import { parseInstant } from './instant';

const INSTANT = Date.UTC(2026, 2, 1, 9, 0, 0, 250);

test.each([
  '2026-03-01T09:00:00.250Z',
  '2026-03-01T09:00:00.250000+00:00',
  '2026-03-01 09:00:00.25+00',
  '2026-03-01 14:30:00.25+05:30',
  '2026-03-01T10:00:00.250+0100',
  '2026-03-01 09:00:00.25',
  INSTANT,
  INSTANT / 1000,
  String(INSTANT * 1000),
])('reads %s', (value) => {
  expect(parseInstant(value)).toBe(INSTANT);
});

test.each([null, '', 'soon', 3, '2026-03-01', {}])('reads no instant in %j', (value) => {
  expect(parseInstant(value)).toBeUndefined();
});
