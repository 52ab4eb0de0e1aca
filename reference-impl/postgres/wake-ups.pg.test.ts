import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { packageFile } from '../../conformance/support/package-file';
import { eventually, useOutboxDatabase } from '../../test-support/outbox-database';
import { anEvent } from '../../test-support/outbox-events';
import { needsPgBouncer, startPgBouncer } from '../../test-support/pgbouncer';
import { appendEvents, createPool, openOutbox } from '..';

const closers = [];
afterEach(async () => {
  for (const close of closers.splice(0).reverse()) await close();
});
const database = useOutboxDatabase();

/** A relay that never polls, so that only a wake-up can move an event. */
async function sleeper(databaseUrl = database.url, settings = {}) {
  const relay = { sent: [], passes: 0 };
  const outbox = await openOutbox({
    databaseUrl,
    broker: { brokerId: 'test', send: async ({ headers }) => void relay.sent.push(headers.event_id) },
    settings: { pollIntervalMs: 2 ** 31 - 1, ...settings },
  });
  closers.push(() => outbox.close());
  outbox.startPolling({ onPass: () => relay.passes++ });
  // Its second pass is for what it missed before it could hear.
  await eventually('it to sleep', () => relay.passes >= (settings.wakeOnCommit === false ? 1 : 2));
  return Object.assign(relay, { outbox });
}

const listeners = () =>
  database.control.number(`SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`);

/** A writer that closes its connection right after the commit. */
const appendElsewhere = (event) =>
  promisify(execFile)(
    process.execPath,
    [
      '-e',
      `const client = new (require('pg').Client)(process.argv[1]);
       client.connect().then(() => client.query('BEGIN'))
         .then(() => require('./dist/reference-impl').appendEvents(client, [JSON.parse(process.argv[2])]))
         .then(() => client.query('COMMIT')).then(() => client.end());`,
      database.url,
      JSON.stringify(event),
    ],
    { cwd: packageFile() },
  );

test("another process's commit wakes one relay, and another takes its place when its session ends", async () => {
  const [first, second] = [await sleeper(), await sleeper()];
  const passes = second.passes;
  expect((await appendElsewhere(anEvent('a'))).stderr).toBe('');
  await eventually('the event', () => first.sent.includes('a'));
  expect([second.passes, await listeners()]).toEqual([passes, 1]);
  await first.outbox.close();
  await appendElsewhere(anEvent('b'));
  await eventually('the next', () => second.sent.includes('b'));
});

test('a commit right behind another is not left for the poll', async () => {
  const { sent } = await sleeper();
  for (let count = 1; count <= 30; count++) {
    await database.append(anEvent(`${count}`));
    await eventually('the event', () => sent.length === count);
  }
  expect(new Set(sent).size).toBe(30);
});

test("nothing is added to the writer's transaction, nor to its next", async () => {
  const client = await database.pool.connect();
  closers.push(() => client.release());
  const query = jest.spyOn(client, 'query');
  await client.query('BEGIN');
  await appendEvents(client, [anEvent('a')]);
  await appendEvents(client, [anEvent('b')]);
  await client.query('COMMIT AND CHAIN');
  await client.query('COMMIT');
  await client.query('BEGIN');
  await client.query('ROLLBACK');
  const statements = query.mock.calls.map(([sql]) => /pg_notify/.exec(sql)?.[0] ?? /\w+/.exec(sql)[0]);
  expect(statements.join()).toBe('BEGIN,INSERT,INSERT,COMMIT,COMMIT,pg_notify,BEGIN,ROLLBACK');
});

test('with wakeOnCommit off, the relay holds no session, and the writer sends nothing more', async () => {
  const { outbox } = await sleeper(database.url, { wakeOnCommit: false });
  const client = await database.pool.connect();
  closers.push(() => client.release());
  await client.query('BEGIN');
  await outbox.append(client, [anEvent('a')]);
  const query = jest.spyOn(client, 'query');
  await client.query('COMMIT');
  expect([query.mock.calls.length, await listeners()]).toEqual([1, 0]);
});

needsPgBouncer('behind a pooler', () => {
  test('its own process wakes it, and no lock is left to other clients', async () => {
    const pooler = await startPgBouncer(database.url, 'transaction');
    closers.push(() => pooler.stop());
    const { sent } = await sleeper(pooler.url);
    const pool = createPool({ connectionString: pooler.url });
    const client = await pool.connect();
    closers.push(() => (client.release(), pool.end()));
    await client.query('BEGIN');
    await appendEvents(client, [anEvent('a')]);
    await client.query('COMMIT');
    await eventually('the event', () => sent.includes('a'));
    expect(await listeners()).toBe(0);
  });
});
