import { Events } from '../scenario/events';
import { countedRecords, parseRecords } from './log-records';

test.each([
  [{ level: 50 }, 'error'],
  [{ level: 40 }, 'warn'],
  [{ level: 30 }, 'quiet'],
  [{ level: 'Error' }, 'error'],
  [{ level: 'WARNING' }, 'warn'],
  [{ level: 40_000 }, 'error'],
  [{ level: 30_000 }, 'warn'],
  [{ 'log.level': 'ERROR' }, 'error'],
  [{ log: { level: 'error' } }, 'error'],
  [{ level: 'fatal' }, 'fatal'],
  [{}, 'unknown'],
])('reads the level of %j as %s', (record, severity) => {
  expect(parseRecords([JSON.stringify(record)])[0].severity).toBe(severity);
});

test('counts only records that hold an event id, a correlation id or a code', () => {
  const event = new Events().next('E');
  const counted = [
    { id: event.eventId.toUpperCase() },
    { msg: `for ${event.correlationId}` },
    { error: { code: 'OUTBOX_OTHER' } },
  ].map((record) => JSON.stringify(record));
  const others = ['{"level":50,"msg":"table OUTBOX_EVENT is locked"}', `{ cut off ${event.eventId}`];
  expect(countedRecords([...others, ...counted], [event]).map(({ text }) => text)).toEqual(counted);
});
