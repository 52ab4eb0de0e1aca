import type { Pool } from 'pg';
import { guarded } from './store-error';

const REDRIVE = `
  UPDATE outbox_event SET status = 'PENDING', attempt_count = 0, finished_at = NULL
  WHERE event_id = ANY ($1) AND status = 'DEAD'
  RETURNING event_id`;

/** Gives `DEAD` events a full set of attempts again, and returns their ids. Other rows are left alone. */
export async function redrive(database: Pick<Pool, 'query'>, eventIds: readonly string[]): Promise<string[]> {
  const { rows } = await guarded('redrive', () => database.query<{ event_id: string }>(REDRIVE, [eventIds]));
  return rows.map((row) => row.event_id);
}
