import { serialize } from 'pg-protocol';
import { eventually, useOutboxDatabase } from '../../../test-support/outbox-database';
import { connectPostgres } from '../../services/postgres';

const database = useOutboxDatabase({ migrated: false });

test('a statement that is sent behind a failed BEGIN, as JDBC sends it, does not commit by itself', async () => {
  await database.pool.query('CREATE TABLE written ()');
  const proxy = await database.control.proxy();
  proxy.intercept({ before: ({ sql }) => (sql === 'BEGIN' ? 'error' : undefined) });
  const { stream } = (await connectPostgres(proxy.url)).connection;
  let replies = '';
  stream.removeAllListeners('data').on('data', (bytes) => (replies += bytes.toString('latin1')));

  stream.write(Buffer.concat(['BEGIN', 'INSERT INTO written DEFAULT VALUES'].map(serialize.query)));

  await eventually('both replies', () => replies.split('Z\0\0\0\x05').length === 3);
  expect((await database.pool.query('TABLE written')).rowCount).toBe(0);
  expect(replies).toMatch(/test fault.*transaction is aborted/s);
});
