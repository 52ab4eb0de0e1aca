import { deferred, eventually, useOutboxDatabase } from '../../test-support/outbox-database';
import { applyOnce, migrateInbox, pruneInbox } from './inbox';

const database = useOutboxDatabase();
const entry = { consumer: 'shipping', eventId: "it's 1" };
const ship = (transaction) => transaction.query('INSERT INTO shipment DEFAULT VALUES');
const count = async (sql) => (await database.pool.query(sql)).rowCount;

beforeEach(async () => {
  await Promise.all([migrateInbox(database.pool), migrateInbox(database.pool)]);
  await database.pool.query('CREATE TABLE shipment ()');
});

test('an event is applied once for each consumer', async () => {
  const outcomes = [];
  for (const one of [entry, entry, { ...entry, consumer: 'billing' }])
    outcomes.push(await applyOnce(database.pool, one, ship));
  expect([outcomes, await count('TABLE shipment')]).toEqual([['applied', 'repeat', 'applied'], 2]);
});

test.each([
  ['commits', () => undefined, 'repeat'],
  ['fails', () => Promise.reject(new Error('no')), 'applied'],
])('a second instance waits for a first that %s', async (_, ending, outcome) => {
  const [begun, goOn] = [deferred(), deferred()];
  const first = applyOnce(database.pool, entry, async (transaction) => {
    await ship(transaction);
    begun.resolve();
    await goOn.promise.then(ending);
  }).catch(() => undefined);
  await begun.promise;
  const second = applyOnce(database.pool, entry, ship);
  await eventually('the second to wait', () =>
    count("SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"),
  );
  goOn.resolve();
  await first;
  expect([await second, await count('TABLE shipment')]).toEqual([outcome, 1]);
});

test('an effect that swallows an error of its own is not taken for applied', async () => {
  const swallowing = (transaction) => transaction.query('SELECT 1 / 0').catch(() => undefined);
  await expect(applyOnce(database.pool, entry, swallowing)).rejects.toThrow('nothing was committed');
  expect(await applyOnce(database.pool, entry, ship)).toBe('applied');
});

test.each([undefined, '', 7, 'a\0', 'é'.repeat(513)])(
  'an id that cannot be a key is refused (%#)',
  async (eventId) => {
    await expect(applyOnce(database.pool, { ...entry, eventId }, ship)).rejects.toThrow(
      'eventId must be a text',
    );
  },
);

test('pruning forgets only old events, up to its limit', async () => {
  await applyOnce(database.pool, entry, ship);
  await database.pool.query(
    "INSERT INTO inbox_event SELECT 'old', n, now() - interval '2 hours' FROM generate_series(1, 3) n",
  );
  const prune = (options) => pruneInbox(database.pool, { olderThanMs: 3_600_000, ...options });
  expect([await prune({ limit: 2 }), await prune({}), await prune({})]).toEqual([2, 1, 0]);
  expect(await applyOnce(database.pool, entry, ship)).toBe('repeat');
  await expect(prune({ olderThanMs: undefined })).rejects.toThrow('above zero');
});
