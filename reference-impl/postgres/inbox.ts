import type { ClientBase, Pool } from 'pg';
import { isStorable } from '../core/text';
import { lend } from './lend';
import { migrate } from './migrate';

/** One event, as one consumer got it. */
export interface InboxEntry {
  /** Names the handler, and is the same for all its instances. Two handlers may each apply an event. */
  readonly consumer: string;
  readonly eventId: string;
}

/** Both parts must fit one index entry. */
const MAX_BYTES = 1024;

/** As for the outbox: add new entries at the end, and never edit a released one. */
const MIGRATIONS = [
  `CREATE TABLE inbox_event (
     consumer   text COLLATE "C" NOT NULL,
     event_id   text COLLATE "C" NOT NULL,
     applied_at timestamptz NOT NULL DEFAULT now(),
     PRIMARY KEY (consumer, event_id)
   );
   CREATE INDEX inbox_event_age ON inbox_event (applied_at)`,
];

export const migrateInbox = (pool: Pool): Promise<void> => migrate(pool, MIGRATIONS, 'inbox');

/**
 * Runs `effect` in the transaction that records the event, unless it is recorded already. A second instance with the
 * same event waits on the key for the first. After a rejection, the event may or may not be applied: call again.
 */
export async function applyOnce(
  pool: Pool,
  { consumer, eventId }: InboxEntry,
  effect: (transaction: ClientBase) => unknown,
): Promise<'applied' | 'repeat'> {
  demandKey('consumer', consumer);
  demandKey('eventId', eventId);
  const client = await pool.connect();
  // The pool listens only to idle connections, and an unheard 'error' event ends the process.
  const ignore = (): void => undefined;
  client.on('error', ignore);
  try {
    await client.query('BEGIN');
    const { rowCount } = await client.query(
      'INSERT INTO inbox_event (consumer, event_id) VALUES ($1, $2) ON CONFLICT DO NOTHING',
      [consumer, eventId],
    );
    if (rowCount) await lend(client, effect);
    // PostgreSQL answers the COMMIT of a failed transaction with ROLLBACK, and no error.
    if ((await client.query('COMMIT')).command !== 'COMMIT')
      throw new Error('The effect caught the error of one of its statements, so nothing was committed.');
    client.off('error', ignore).release();
    return rowCount ? 'applied' : 'repeat';
  } catch (error) {
    client.release(true); // Closing the connection rolls back, even where a ROLLBACK would fail.
    throw error;
  }
}

/** Forgets up to `limit` events that were applied longer ago than that, and returns how many. Their repeats then look new. */
export async function pruneInbox(
  pool: Pool,
  { olderThanMs, limit = 10_000 }: { olderThanMs: number; limit?: number },
): Promise<number> {
  if (!(olderThanMs > 0 && Number.isFinite(olderThanMs)))
    throw new RangeError('olderThanMs must be a number above zero.');
  const { rowCount } = await pool.query(
    `DELETE FROM inbox_event WHERE (consumer, event_id) IN (
       SELECT consumer, event_id FROM inbox_event WHERE applied_at < now() - $1 * interval '1 ms' LIMIT $2)`,
    [olderThanMs, limit],
  );
  return rowCount ?? 0;
}

/** A missing id would make repeats of all events that lack one, as would ids that are stored alike. */
function demandKey(name: string, value: unknown): void {
  if (typeof value !== 'string' || !value || !isStorable(value) || Buffer.byteLength(value) > MAX_BYTES)
    throw new TypeError(`${name} must be a text of 1 to ${MAX_BYTES} bytes, with no NUL or lone surrogate.`);
}
