import { inspect } from 'node:util';
import { at, claimAt, claimedIds, useOutboxDatabase } from '../../test-support/outbox-database';
import { anEvent } from '../../test-support/outbox-events';
import { appendEvents } from './append';
import { createPool } from './pool';
import { createPostgresStore } from './store';

const database = useOutboxDatabase();
const cause = new Error('refused');
let store;
beforeEach(() => void (store = createPostgresStore(database.pool)));

test('an event exists only once its transaction commits', async () => {
  const [endA, endB] = [await database.begin(anEvent('a')), await database.begin(anEvent('b'))];
  expect(await claimedIds(store, 0)).toEqual([]);
  await endA('ROLLBACK');
  await endB('COMMIT');
  expect(await claimedIds(store, 0)).toEqual(['b']);
});

test('append refuses a pool, a list with one bad event, and an id that is taken', async () => {
  await expect(appendEvents(database.pool, [anEvent('a')])).rejects.toThrow('A pool would commit on its own');
  await expect(database.append(anEvent('a'), anEvent(' '))).rejects.toThrow('eventId must not be blank');
  await database.append(anEvent('a'));
  await expect(database.append(anEvent('a'))).rejects.toThrow(/could not append: duplicate key.*23505/);
});

test('append refuses a client with no transaction, and an event that is not in a list', async () => {
  const client = await database.pool.connect();
  try {
    await expect(appendEvents(client, [anEvent('a')])).rejects.toThrow('needs an open transaction');
    await client.query('BEGIN');
    await expect(appendEvents(client, anEvent('a'))).rejects.toThrow('a list of events');
  } finally {
    client.release(true);
  }
});

test('append needs a transaction also on a client that does not know its own state, as before pg 8.21', async () => {
  const client = await database.pool.connect();
  const older = { query: (...args) => client.query(...args) };
  await expect(appendEvents(older, [anEvent('outside')])).rejects.toThrow('needs an open transaction');
  await client.query('BEGIN');
  await appendEvents(older, [anEvent('inside')]);
  await client.query('COMMIT').finally(() => client.release());
  expect(await claimedIds(store, 0)).toEqual(['inside']);
});

test('an event comes back exactly, whatever the time zone and date style', async () => {
  const event = anEvent(`it's "a" {NULL},\\`, {
    eventType: 'NULL',
    aggregateId: Array.from({ length: 3000 }, (_, n) => n * 7919).join('😀'),
    occurredAt: '2025-03-30T02:30:00.000001+05:45',
    payload: '\r\n{"z":9007199254740993, "z":1.0000000000000000000000010, "a":[null,"\\u0000é"]} ',
  });
  await database.append(event);
  const options = '-c timezone=Pacific/Kiritimati -c datestyle=German -c standard_conforming_strings=off';
  const pool = createPool({ connectionString: database.url, options });
  const distant = createPostgresStore(pool);
  const [claim] = await claimAt(distant, 0);
  await distant.markFailed(claim, cause, at(5)).finally(() => pool.end());
  expect(claim.event).toEqual({ ...event, occurredAt: '2025-03-29T20:45:00.000001Z' });
  expect((await database.row(event.eventId)).next_attempt_at).toEqual(at(5));
});

test('a failed row and an expired claim return when due, and finished rows never', async () => {
  await database.append(...['failed', 'held', 'renewed', 'published', 'dead'].map((id) => anEvent(id)));
  const [failed, , renewed, published, dead] = await claimAt(store, 0);
  await store.markFailed(failed, cause, at(30));
  await store.renew(renewed, at(80));
  await store.markPublished(published, at(1));
  await store.markDead(dead, cause, at(1));
  const claimed = [];
  for (const seconds of [29, 31, 59, 61, 79, 81]) claimed.push(await claimedIds(store, seconds));
  expect(claimed).toEqual([[], ['failed'], [], ['held'], [], ['renewed']]);
  expect((await claimAt(store, 9999)).map((claim) => claim.attemptCount)).toEqual([3, 3, 3]);
});

test('a stale claim changes nothing, even in one statement with the live claim', async () => {
  await database.append(anEvent('a'));
  const [stale] = await claimAt(store, 0);
  const [live] = await claimAt(store, 61);
  const before = await database.row('a');
  await store.release([stale]);
  const writes = [
    store.renew(stale, at(999)),
    store.markPublished(stale, at(62)),
    store.markFailed(stale, cause, at(62)),
    store.markDead(stale, cause, at(62)),
  ];
  expect(await Promise.all(writes)).toEqual([false, false, false, false]);
  expect(await database.row('a')).toEqual(before);
  expect(await Promise.all([stale, live].map((claim) => store.markPublished(claim, at(62))))).toEqual([
    false,
    true,
  ]);
  expect(await store.markDead(live, cause, at(63))).toBe(false);
});

test.each(['markFailed', 'markDead'])('%s records any error text', async (mark) => {
  await database.append(anEvent('a'));
  const [claim] = await claimAt(store, 0);
  expect(await store[mark](claim, new Error(`a\0b\ud800${'x'.repeat(2 ** 20)}`), at(1))).toBe(true);
  expect((await database.row('a')).last_error).toMatch(/^Error: a\uFFFDb\uFFFDx{1000,2000}…$/);
});

test.each(['statement', 'commit'])('a write refused at the %s rejects, and quotes no row', async (moment) => {
  await database.append(anEvent('a'), anEvent('b'), anEvent('c'));
  const claims = await claimAt(store, 0, 2);
  const faults = await database.control.writeFaults();
  await faults.refuse({ moments: [moment], quoteRow: true }, 'a write fault');
  const results = await Promise.allSettled([
    claimAt(store, 0),
    ...claims.map((claim) => store.markPublished(claim, at(1))),
  ]);
  await faults.lift();
  expect(results.map((result) => result.status)).toEqual(Array(3).fill('rejected'));
  expect(inspect(results, { depth: 9, showHidden: true })).not.toContain('secret');
  expect([(await database.row('b')).status, (await database.row('c')).status]).toEqual([
    'IN_FLIGHT',
    'PENDING',
  ]);
});

test.each([
  ["a trigger's message", `RAISE unique_violation USING MESSAGE = NEW.payload`, '23505'],
  ['a failed cast', 'PERFORM NEW.payload::integer', '22P02'],
  ['a failed lookup', 'PERFORM NEW.payload::regclass', '42P01'],
])('%s does not carry the payload out', async (_, statement, code) => {
  await database.pool.query(`
    CREATE FUNCTION leak() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN ${statement}; END $$;
    CREATE TRIGGER leak BEFORE INSERT ON outbox_event FOR EACH ROW EXECUTE FUNCTION leak()`);
  const error = await database.append(anEvent('a')).catch((thrown) => thrown);
  expect(error).toMatchObject({ name: 'OutboxStoreError', code });
  expect(inspect(error, { showHidden: true })).not.toContain('secret');
});
