import { randomUUID } from 'node:crypto';
import { connectPostgres, createDatabase, postgres, query } from './postgres';

const serverUrl = process.env.OUTBOX_POSTGRES_URL;

test('a database is dropped even while a client is connected', async () => {
  const database = await createDatabase(serverUrl);
  const client = await connectPostgres(database.url);
  expect((await client.query('SELECT current_database() AS name')).rows).toEqual([{ name: database.name }]);

  await database.drop();
  await database.drop();

  await expect(connectPostgres(database.url)).rejects.toThrow('does not exist');
});

test('a client that is leaving as its database is dropped gets no error', async () => {
  const database = await createDatabase(serverUrl);
  const client = await connectPostgres(database.url);
  const last = client.query('SELECT pg_sleep(0.05)').finally(() => client.end());
  await expect(Promise.all([last, database.drop()])).resolves.toBeDefined();
});

describe('the session that has dropped a database', () => {
  const pidOf = async ({ name }) =>
    (await query(serverUrl, `SELECT pid FROM pg_stat_activity WHERE application_name = '${name}'`))[0].pid;

  test('leaves the next one nothing of it, and bears its name', async () => {
    const first = await createDatabase(serverUrl);
    await query(
      first.url,
      `CREATE TABLE stray (id serial); ALTER DATABASE ${first.name} SET work_mem = '77kB'`,
    );
    await first.drop();
    const next = await createDatabase(serverUrl);
    await first.drop();

    const found = `SELECT to_regclass('stray') AS stray, to_regclass('stray_id_seq') AS sequence,
      current_setting('work_mem') = '77kB' AS setting`;
    expect(await query(next.url, found)).toEqual([{ stray: null, sequence: null, setting: false }]);
    expect(await pidOf(next)).toBeGreaterThan(0);
    await next.drop();
  });

  test('is replaced when the server has ended it', async () => {
    const first = await createDatabase(serverUrl);
    const pid = await pidOf(first);
    await first.drop();
    await query(serverUrl, `SELECT pg_terminate_backend(${pid}, 30000)`);
    const next = await createDatabase(serverUrl);
    expect(await pidOf(next)).not.toBe(pid);
    await next.drop();
  });
});

// On a server of its own, since autovacuum sooner or later drops that cache.
test("a new server's template has its cache of the catalogs, and stays closed", async () => {
  const server = await postgres.local.start();
  try {
    const template = await query(
      server.url,
      `SELECT datallowconn AS open, 'pg_internal.init' IN (SELECT pg_ls_dir('base/' || oid)) AS cached
       FROM pg_database WHERE datname = 'template0'`,
    );
    expect(template).toEqual([{ open: false, cached: true }]);
  } finally {
    await server.stop();
  }
});

test.each(['localhost:5432', 'jdbc:postgresql://127.0.0.1/db', 'postgres://me:pass/word@127.0.0.1/db'])(
  'refuses the URL %s and shows the right form',
  (url) => expect(postgres.probe(url)).rejects.toThrow('postgres://user:password@host:port/database'),
);

test('refuses at once a user who may not create databases', async () => {
  const role = `outbox_test_${randomUUID().slice(0, 8)}`;
  await query(serverUrl, `CREATE ROLE ${role} LOGIN PASSWORD 'secret'`);
  try {
    const url = Object.assign(new URL(serverUrl), { username: role, password: 'secret' }).href;
    await expect(postgres.probe(url)).rejects.toThrow('CREATEDB');
  } finally {
    await query(serverUrl, `DROP ROLE ${role}`);
  }
});
