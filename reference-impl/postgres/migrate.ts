import type { Pool, PoolClient } from 'pg';
import { MIGRATIONS } from './schema';

/** "outbox" in ASCII. */
const MIGRATION_LOCK = 0x6f7574626f78;

/**
 * Brings the schema up to date in one transaction. Workers that start together take turns, and one
 * that finds the schema current writes nothing, so it needs no right to create tables.
 */
export async function migrate(
  pool: Pool,
  migrations = MIGRATIONS,
  schema: 'outbox' | 'inbox' = 'outbox',
): Promise<void> {
  const table = `${schema}_schema_version`;
  const client = await pool.connect();
  try {
    await client.query(
      `BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(${MIGRATION_LOCK})`,
    );
    const version = await currentVersion(client, table);
    if (version > migrations.length) {
      const owner = schema === 'outbox' ? 'relay' : 'consumer';
      throw new Error(
        `The ${schema} schema is at version ${version}, but this ${owner} knows only up to ${migrations.length}. Upgrade the ${owner}.`,
      );
    }
    for (const [index, migration] of migrations.slice(version).entries()) {
      await client.query(migration);
      await client.query(`INSERT INTO ${table} (version) VALUES ($1)`, [version + index + 1]);
    }
    await client.query('COMMIT');
    client.release();
  } catch (error) {
    client.release(true); // Closing the connection rolls back, even where a ROLLBACK would fail.
    throw error;
  }
}

/** An outbox beyond the first schema of the search path may be another service's, whose events would be sent astray. */
export async function refuseBorrowedOutbox(pool: Pool): Promise<void> {
  const { rows } = await pool.query<{ first: string; used: string }>(`
    SELECT current_schema() AS first, nspname AS used FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
    WHERE pg_class.oid = to_regclass('outbox_event') AND nspname <> current_schema()`);
  const [found] = rows;
  if (!found) return;
  throw new Error(
    `The search_path begins with "${found.first}", but leads to the outbox in "${found.used}". ` +
      `If that is this service's, put "${found.used}" first in the search_path of databaseUrl. ` +
      `For an outbox of its own, put "${found.first}" alone.`,
  );
}

async function currentVersion(client: PoolClient, table: string): Promise<number> {
  const existing = await client.query(
    `SELECT FROM pg_tables WHERE tablename = '${table}' AND schemaname = ANY (current_schemas(false))`,
  );
  if (existing.rowCount === 0) {
    await client.query(
      `CREATE TABLE ${table} (version integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())`,
    );
  }
  const { rows } = await client.query<{ version: number | null }>(
    `SELECT max(version) AS version FROM ${table}`,
  );
  return rows[0]?.version ?? 0;
}
