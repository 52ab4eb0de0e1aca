import { Client } from 'pg';
import { createDatabase } from './postgres';

const serverUrl = process.env.OUTBOX_POSTGRES_URL;

test('a database is dropped even while a client is connected', async () => {
  const database = await createDatabase(serverUrl);
  const client = new Client(database.url).on('error', () => undefined);
  await client.connect();
  expect((await client.query('SELECT current_database() AS name')).rows).toEqual([{ name: database.name }]);

  await database.drop();
  await database.drop();

  await expect(new Client(database.url).connect()).rejects.toThrow('does not exist');
});
