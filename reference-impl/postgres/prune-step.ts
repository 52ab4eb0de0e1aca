import type { Pool } from 'pg';
import { guarded } from './store-error';

export interface PruneStep {
  readonly deleted: number;
  /** The event id after which the next step starts. Null at the end of the table. */
  readonly last: string | null;
}

export const ROWS_A_STEP = 1000;

// It walks the primary key. An index on published rows would tax every mark, also where nothing is ever pruned.
const STEP = `
  WITH seen AS (SELECT event_id FROM outbox_event WHERE event_id > $1 ORDER BY event_id LIMIT ${ROWS_A_STEP}),
    expired AS (
      SELECT event_id FROM outbox_event
      WHERE event_id = ANY (ARRAY(TABLE seen)) AND status = 'PUBLISHED' AND finished_at < $2
      FOR UPDATE SKIP LOCKED),
    deleted AS (DELETE FROM outbox_event WHERE event_id = ANY (ARRAY(TABLE expired)) RETURNING 1)
  SELECT (SELECT count(*)::integer FROM deleted) AS deleted,
         CASE WHEN count(*) = ${ROWS_A_STEP} THEN max(event_id) END AS last
  FROM seen`;

/** Looks at the next rows after an event id, and deletes those that were published before a time. It waits for no lock. */
export async function pruneStep(pool: Pool, after: string, before: Date): Promise<PruneStep> {
  const { rows } = await guarded('prune published events', () =>
    pool.query<PruneStep>(STEP, [after, before.toISOString()]),
  );
  const [step] = rows as [PruneStep];
  return step;
}
