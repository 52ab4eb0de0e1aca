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
