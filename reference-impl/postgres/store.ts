import type { Pool, QueryResult } from 'pg';
import { describeError } from '../core/errors';
import type { OutboxEvent } from '../core/outbox-event';
import type { Claim, ClaimRequest, OutboxStore } from '../core/ports';
import { claimQuery, DEFAULT_MAX_BATCH_BYTES, largestRow, type Ordering } from './claim-query';
import { grouped } from './grouped';
import { guarded } from './store-error';

interface ClaimedRow extends Omit<OutboxEvent, 'payload'> {
  payload: string | null;
  full: boolean;
  attemptCount: number;
  token: string;
  cursor: string | null;
}

interface Write {
  claim: Claim;
  time?: Date;
  error?: string;
}

const FINISH = 'claim_token = NULL, next_attempt_at = NULL, finished_at = held.time';
const ASSIGNMENTS = {
  'renew a claim': 'next_attempt_at = held.time',
  'release a claim': `status = 'PENDING', claim_token = NULL, next_attempt_at = NULL, attempt_count = attempt_count - 1`,
  'mark an event published': `status = 'PUBLISHED', ${FINISH}`,
  'mark an event failed': `status = 'FAILED', claim_token = NULL, next_attempt_at = held.time, last_error = held.error`,
  'mark an event dead': `status = 'DEAD', ${FINISH}, last_error = held.error`,
};

/** Every call is one statement that commits by itself, so no lock or connection is held during a send. */
export function createPostgresStore(
  pool: Pool,
  ordering: Ordering = 'strict',
  timeoutMs?: number,
  maxBytes = DEFAULT_MAX_BATCH_BYTES,
): OutboxStore {
  let turn = 0;
  let cursor = '0';

  async function claim(request: ClaimRequest): Promise<Claim[]> {
    const sql = claimQuery({ ...request, ordering, turn, cursor, timeoutMs, maxBytes });
    // A text of several statements yields a list of results, which pg's types do not say.
    const results: QueryResult<ClaimedRow>[] = [
      await guarded('claim events', () => pool.query<ClaimedRow>(sql)),
    ].flat();
    const rows = results.at(-1)?.rows ?? [];
    if (!request.glance) turn = rows[0]?.full ? turn + 1 : 0;
    cursor = rows[0]?.cursor ?? cursor;
    return rows.map(({ attemptCount, token, payload, cursor: _cursor, full: _full, ...event }) => ({
      event: { ...event, payload: payload ?? '' },
      attemptCount,
      token,
      ...(payload === null && {
        unread: new RangeError(
          `The event has more than ${largestRow(maxBytes)} bytes. Raise maxBatchBytes to send it.`,
        ),
      }),
    }));
  }

  /** Changes only rows that still carry the claim's token, and says which did. */
  async function fenced(operation: keyof typeof ASSIGNMENTS, writes: readonly Write[]): Promise<boolean[]> {
    const sql = `
      UPDATE outbox_event SET ${ASSIGNMENTS[operation]}
      FROM unnest($1::text[], $2::uuid[], $3::timestamptz[], $4::text[]) AS held (id, token, time, error)
      WHERE event_id = ANY ($1) AND event_id = held.id AND claim_token = held.token
      RETURNING held.token`;
    const values = [
      writes.map((write) => write.claim.event.eventId),
      writes.map((write) => write.claim.token),
      writes.map((write) => write.time?.toISOString()),
      writes.map((write) => write.error),
    ];
    const { rows } = await guarded(operation, () => pool.query<{ token: string }>(sql, values));
    const changed = new Set(rows.map((row) => row.token));
    return writes.map((write) => changed.has(write.claim.token));
  }

  const renew = grouped<Write>((writes) => fenced('renew a claim', writes));
  const published = grouped<Write>((writes) => fenced('mark an event published', writes));
  const failed = grouped<Write>((writes) => fenced('mark an event failed', writes));
  const dead = grouped<Write>((writes) => fenced('mark an event dead', writes));

  return {
    claim,
    renew: (claim, time) => renew({ claim, time }),
    markPublished: (claim, time) => published({ claim, time }),
    markFailed: (claim, cause, time) => failed({ claim, time, error: describeError(cause) }),
    markDead: (claim, cause, time) => dead({ claim, time, error: describeError(cause) }),
    async release(claims) {
      await fenced(
        'release a claim',
        claims.map((claim) => ({ claim })),
      );
    },
  };
}
