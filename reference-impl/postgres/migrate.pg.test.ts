import { useOutboxDatabase } from '../../test-support/outbox-database';
import { anEvent } from '../../test-support/outbox-events';
import { migrate } from './migrate';
import { createPool } from './pool';
import { MIGRATIONS } from './schema';

const database = useOutboxDatabase({ migrated: false });
const next = [...MIGRATIONS, 'ALTER TABLE outbox_event ADD COLUMN tenant text'];
const versions = async () => (await database.pool.query('SELECT FROM outbox_schema_version')).rowCount;

async function migrateWith(options) {
  const pool = createPool({ connectionString: database.url, options });
  await Promise.all(Array.from({ length: 8 }, () => migrate(pool))).finally(() => pool.end());
}

test.each(['read\\ committed', 'serializable'])('workers may start at once under %s', async (level) => {
  await migrateWith(`-c default_transaction_isolation=${level}`);
  expect(await versions()).toBe(MIGRATIONS.length);
});

test('a current schema needs no write', async () => {
  await migrate(database.pool);
  await expect(migrateWith('-c default_transaction_read_only=on')).resolves.toBeUndefined();
});

test('the search path chooses the schema, so one database can hold two outboxes', async () => {
  await migrate(database.pool);
  await database.pool.query('CREATE SCHEMA billing');
  await migrateWith('-c search_path=billing');
  const { rowCount } = await database.pool.query(`SELECT FROM pg_tables WHERE tablename = 'outbox_event'`);
  expect(rowCount).toBe(2);
});

test('an upgrade keeps the rows, and an older relay then refuses to start', async () => {
  await migrate(database.pool);
  await database.append(anEvent('a'));
  await migrate(database.pool, next);
  expect(await database.row('a')).toMatchObject({ status: 'PENDING', tenant: null });
  await expect(migrate(database.pool)).rejects.toThrow(`schema is at version ${next.length}`);
});

test('a failed upgrade changes nothing', async () => {
  await migrate(database.pool);
  await expect(migrate(database.pool, [...next, 'NONSENSE'])).rejects.toThrow('syntax error');
  expect(await versions()).toBe(MIGRATIONS.length);
  await migrate(database.pool, next);
});
