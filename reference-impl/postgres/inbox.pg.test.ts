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

test.each([
  'COMMIT',
  'rollback;',
  'END WORK',
  'ABORT',
  'ROLLBACK AND CHAIN',
  "PREPARE TRANSACTION 'p'",
  'ROLLBACK; INSERT INTO shipment DEFAULT VALUES',
  String.raw`SELECT '\', E'\'', 1 AS a$b$; /* /* ' */ " */ COMMIT -- $b$ '`,
  { text: 'COMMIT' },
])('an effect that tries %j is refused, and the next try applies it once', async (statement) => {
  const ending = async (transaction) => {
    await ship(transaction);
    await transaction.query(statement).catch(() => undefined);
    await ship(transaction).catch(() => undefined);
  };
  await expect(applyOnce(database.pool, entry, ending)).rejects.toThrow('must not COMMIT or ROLLBACK');
  expect([await applyOnce(database.pool, entry, ship), await count('TABLE shipment')]).toEqual([
    'applied',
    1,
  ]);
});

test.each([
  'SAVEPOINT s; INSERT INTO shipment DEFAULT VALUES; ROLLBACK TO s; ROLLBACK WORK TO SAVEPOINT s',
  String.raw`SELECT '; COMMIT', E'\'; COMMIT', CASE WHEN true THEN 1 END AS "; END" -- ; COMMIT`,
  'DO $a$ BEGIN PERFORM $$;$$; END $a$ /* /* */ ; COMMIT */',
])('an effect may run %j', async (statement) => {
  await applyOnce(database.pool, entry, (transaction) =>
    transaction.query(statement).then(() => ship(transaction)),
  );
  expect(await count('TABLE shipment')).toBe(1);
});

test('an effect can neither give its client back nor use it later', async () => {
  let kept;
  await expect(applyOnce(database.pool, entry, (client) => client.release())).rejects.toThrow(
    'must not release',
  );
  await applyOnce(database.pool, entry, (transaction) => void (kept = transaction));
  await expect(ship(kept)).rejects.toThrow('its transaction is over');
});

test.each([undefined, '', 7, 'a\0', '\ud800', 'é'.repeat(513)])(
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
