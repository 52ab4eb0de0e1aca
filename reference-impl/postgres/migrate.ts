import type { Pool, PoolClient } from 'pg';
import { MIGRATIONS } from './schema';

/** "outbox" in ASCII. */
const MIGRATION_LOCK = 0x6f7574626f78;

/**
 * Brings the schema up to date in one transaction. Workers that start together take turns, and one
 * that finds the schema current writes nothing, so it needs no right to create tables.
 */
export async function migrate(pool: Pool, migrations = MIGRATIONS): Promise<void> {
  const client = await pool.connect();
  try {
    await client.query(
      `BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(${MIGRATION_LOCK})`,
    );
    const version = await currentVersion(client);
    if (version > migrations.length) {
      throw new Error(
        `The outbox schema is at version ${version}, but this relay knows only up to ${migrations.length}. Upgrade the relay.`,
      );
    }
    for (const [index, migration] of migrations.slice(version).entries()) {
      await client.query(migration);
      await client.query('INSERT INTO outbox_schema_version (version) VALUES ($1)', [version + index + 1]);
    }
    await client.query('COMMIT');
    client.release();
  } catch (error) {
    client.release(true); // Closing the connection rolls back, even where a ROLLBACK would fail.
    throw error;
  }
}

async function currentVersion(client: PoolClient): Promise<number> {
  const existing = await client.query(
    `SELECT FROM pg_tables WHERE tablename = 'outbox_schema_version' AND schemaname = ANY (current_schemas(false))`,
  );
  if (existing.rowCount === 0) {
    await client.query(
      'CREATE TABLE outbox_schema_version (version integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())',
    );
  }
  const { rows } = await client.query<{ version: number | null }>(
    'SELECT max(version) AS version FROM outbox_schema_version',
  );
  return rows[0]?.version ?? 0;
}
