import type { Pool } from 'pg';
import { guarded } from './store-error';

export interface Backlog {
  /** Events that are pending, in flight or waiting for a retry. */
  readonly size: number;
  /** The time since the earliest `occurredAt` among them. Zero when there is none. */
  readonly oldestAgeMs: number;
  /** Events that wait for a redrive. They are no part of the other two figures. */
  readonly dead: number;
}

// Each condition is that of an index, so published rows cost nothing.
const BACKLOG = `
  SELECT count(*)::float8 AS size,
         greatest(round(1000 * (extract(epoch FROM $1::timestamptz) - extract(epoch FROM min(occurred_at)))), 0)::float8
           AS "oldestAgeMs",
         (SELECT count(*)::float8 FROM outbox_event WHERE status = 'DEAD') AS dead
  FROM outbox_event WHERE status IN ('PENDING', 'IN_FLIGHT', 'FAILED')`;

export async function readBacklog(pool: Pool, now: Date): Promise<Backlog> {
  const { rows } = await guarded('read the backlog', () => pool.query<Backlog>(BACKLOG, [now.toISOString()]));
  const [backlog] = rows as [Backlog];
  return backlog;
}
