import type { Pool } from 'pg';
import { TestDatabase } from '../conformance/harness/database/test-database';
import { Scope } from '../conformance/harness/scope';
import { createDatabase, type Database } from '../conformance/services/postgres';
import { waitUntil } from '../conformance/support/waiting';
import { appendEvents, createPool, migrate, type OutboxEvent, type OutboxStore } from '../reference-impl';

export { FaultProxy } from '../conformance/faults/fault-proxy';
export { deferred } from '../conformance/support/waiting';

export const eventually = (awaited: string, probe: () => unknown) =>
  waitUntil(awaited, probe, { timeoutMs: 60_000 });

/** A time this many seconds into the test. */
export const at = (seconds: number) => new Date(Date.UTC(2025, 5, 1, 0, 0, seconds));

/** Claims for sixty seconds. */
export const claimAt = (store: OutboxStore, seconds: number, limit = 10) =>
  store.claim({ limit, now: at(seconds), expiresAt: at(seconds + 60) });

export const claimedIds = async (...args: Parameters<typeof claimAt>) =>
  (await claimAt(...args)).map((claim) => claim.event.eventId);

/** Gives each test of the file a database of its own. */
export function useOutboxDatabase({ migrated = true } = {}) {
  let database: Database;
  let pool: Pool;
  let scope: Scope;
  let control: TestDatabase;
  beforeEach(async () => {
    database = await createDatabase(process.env.OUTBOX_POSTGRES_URL);
    pool = createPool({ connectionString: database.url });
    scope = new Scope();
    control = new TestDatabase(database.url, scope);
    if (migrated) await migrate(pool);
  });
  afterEach(async () => {
    await scope.close();
    const ended = pool.end();
    await database.drop();
    await ended;
  });

  /** Begins a transaction with these events, and returns the function that ends it. */
  async function begin(...events: OutboxEvent[]) {
    const client = await pool.connect();
    try {
      await client.query('BEGIN');
      await appendEvents(client, events);
    } catch (error) {
      client.release(true);
      throw error;
    }
    return (end: 'COMMIT' | 'ROLLBACK') => client.query(end).finally(() => client.release());
  }

  return {
    get url() {
      return database.url;
    },
    get pool() {
      return pool;
    },
    /** The suite's own way in, for faults. */
    get control() {
      return control;
    },
    begin,
    append: async (...events: OutboxEvent[]) => (await begin(...events))('COMMIT'),
    row: async (id: string) =>
      (await pool.query('SELECT * FROM outbox_event WHERE event_id = $1', [id])).rows[0],
  };
}
