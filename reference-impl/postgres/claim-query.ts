import { escapeLiteral } from 'pg';
import type { ClaimRequest } from '../core/ports';
import { DEFAULT_STATEMENT_TIMEOUT_MS } from './pool';

/** Whether rows of one aggregate with equal `occurred_at` are ungated, or ordered by append sequence. */
export type Ordering = 'timestamp' | 'strict';

export interface ClaimPlan extends ClaimRequest {
  readonly ordering: Ordering;
  /** Counts full batches in a row. It decides which source of rows gets the first pick. */
  readonly turn: number;
  /** The aggregate key after which the walk over aggregates resumes. */
  readonly cursor: string;
  /** How long the client waits for the reply. */
  readonly timeoutMs?: number;
  /** How much text the batch may hold. */
  readonly maxBytes?: number;
}

/** A pass needs several times this, in the copies that pg and a broker's client make. */
export const DEFAULT_MAX_BATCH_BYTES = 4 * 1024 * 1024;

/** A row that is larger than a batch goes alone, up to a size at which reading it could end the process at every claim. */
export const largestRow = (maxBatchBytes: number): number => Math.max(maxBatchBytes, 32 * 1024 * 1024);

/** The server gives up first, so that no claim commits after its worker has stopped waiting. */
const SERVER_SHARE = 5 / 6;

const CANDIDATE = 'event_id, aggregate_key, occurred_at, sequence, status, next_attempt_at';

// PostgreSQL knows the length of a stored text without reading it.
const BYTES = `octet_length(payload)::bigint + octet_length(event_id) + octet_length(event_type)
  + octet_length(aggregate_type) + octet_length(aggregate_id) + octet_length(correlation_id)
  + octet_length(idempotency_key)`;

// Statistics of a queue are always out of date, so the planner is left only the ordered index scans.
const SETTINGS = `
  SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
  SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL enable_sort = off;
  SET LOCAL jit = off`;

/**
 * One round trip and one transaction. Three sources of rows fill the batch in turn, so that none can
 * starve another, and none visits the rows that queue behind the head of an aggregate:
 * due retries and expired claims, a short window of the oldest pending rows, and a round-robin walk.
 * Room that is left goes to the rows behind those, up to `runsUpTo`. A `glance` has only the window, since parsing and
 * planning are most of a small claim's time.
 * The batch ends before the row that would pass `maxBytes`. A first row beyond `largestRow` comes without its payload.
 */
export function claimQuery({
  limit,
  now,
  expiresAt,
  runsUpTo,
  glance,
  ordering,
  turn,
  cursor,
  timeoutMs = DEFAULT_STATEMENT_TIMEOUT_MS,
  maxBytes = DEFAULT_MAX_BATCH_BYTES,
}: ClaimPlan): string {
  const sources = [
    `SELECT ${CANDIDATE} FROM outbox_event
     WHERE status IN ('IN_FLIGHT', 'FAILED') AND next_attempt_at <= ${time(now)}
     ORDER BY next_attempt_at, sequence OFFSET 0`,
    oldestPending(2 * limit + 16),
    'SELECT * FROM after_cursor UNION ALL SELECT * FROM up_to_cursor',
  ];
  const first = turn % sources.length;
  const inTurn = glance ? sources.slice(1, 2) : [...sources.slice(first), ...sources.slice(0, first)];
  const picks = inTurn.map((source, index) => pick(source, index, limit, ordering));
  if (runsUpTo && !glance) picks.push(followers(picks.length, runsUpTo));
  const key = `${escapeLiteral(cursor)}::bigint`;
  const walks = [
    walk('after_cursor', `aggregate_key > ${key}`, 'true'),
    walk('up_to_cursor', 'true', `aggregate_key <= ${key}`),
  ];
  const walkPick = sources.length - 1 - first;
  const walkedTo = `(SELECT keys[least(cardinality(keys), size - cardinality(${pickedBefore(walkPick)}))]::text
    FROM pick_${walkPick}, batch)`;
  return `${SETTINGS}; SET LOCAL statement_timeout = ${Math.ceil(timeoutMs * SERVER_SHARE)};
    WITH RECURSIVE
      ${(glance ? picks : [...walks, ...picks]).join(',')},
      batch AS MATERIALIZED (
        SELECT count(*) FILTER (WHERE place = 1 OR total <= ${maxBytes})::integer AS size, count(*) AS picked FROM (
          SELECT place, sum(bytes) OVER (ORDER BY place) AS total
          FROM unnest(${picks.map((_, index) => `(SELECT sizes FROM pick_${index})`).join(' || ')})
            WITH ORDINALITY AS sized (bytes, place)) running),
      claimed AS (
        UPDATE outbox_event
        SET status = 'IN_FLIGHT', attempt_count = attempt_count + 1, claim_token = gen_random_uuid(),
            next_attempt_at = ${time(expiresAt)}
        WHERE event_id = ANY ((${pickedBefore(picks.length)})[1:(SELECT size FROM batch)])
        RETURNING *)
    SELECT event_id AS "eventId", event_type AS "eventType", aggregate_type AS "aggregateType",
           aggregate_id AS "aggregateId", correlation_id AS "correlationId",
           idempotency_key AS "idempotencyKey",
           CASE WHEN ${BYTES} <= ${largestRow(maxBytes)} THEN payload END AS payload,
           to_char(occurred_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"') AS "occurredAt",
           attempt_count AS "attemptCount", claim_token AS token,
           (SELECT size < picked OR size = ${limit} FROM batch) AS full,
           ${glance ? 'NULL' : walkedTo} AS cursor
    FROM claimed ORDER BY occurred_at, sequence`;
}

/** Rows that queue behind another of the window are dropped here, which spares the gate a look-up each. */
function oldestPending(window: number): string {
  return `SELECT ${CANDIDATE} FROM (
      SELECT *, min(occurred_at) OVER (PARTITION BY aggregate_key) AS earliest FROM (
        SELECT ${CANDIDATE} FROM outbox_event WHERE status = 'PENDING'
        ORDER BY occurred_at, sequence LIMIT ${window}) oldest) ranked
    WHERE occurred_at = earliest ORDER BY occurred_at, sequence OFFSET 0`;
}

/** Hops from the first pending row of one aggregate to that of the next, only as far as it is read. */
function walk(name: string, start: string, end: string): string {
  const firstPending = (condition: string): string => `
    SELECT ${CANDIDATE} FROM outbox_event WHERE status = 'PENDING' AND ${condition} AND ${end}
    ORDER BY aggregate_key, occurred_at, sequence LIMIT 1`;
  return `${name} AS (
    (${firstPending(start)})
    UNION ALL
    SELECT hop.* FROM ${name}, LATERAL (${firstPending(`aggregate_key > ${name}.aggregate_key`)}) hop)`;
}

/**
 * Locks candidates that pass the gate until the batch is full. The gate reads without locking, so a head
 * that another worker has locked still holds back its aggregate. A row that changed meanwhile is left.
 */
function pick(source: string, index: number, limit: number, ordering: Ordering): string {
  const position = ordering === 'strict' ? 'sequence' : 'occurred_at';
  return `pick_${index} AS MATERIALIZED (
    SELECT coalesce(array_agg(event_id), '{}') AS ids, array_agg(aggregate_key) AS keys,
           array_agg(bytes) AS sizes FROM (
      SELECT locked.* FROM (${source}) candidate, LATERAL (
        SELECT event_id, aggregate_key, ${BYTES} AS bytes FROM outbox_event
        WHERE event_id = candidate.event_id AND status = candidate.status
          AND next_attempt_at IS NOT DISTINCT FROM candidate.next_attempt_at
          AND candidate.${position} = (
            SELECT ${position} FROM outbox_event
            WHERE aggregate_key = candidate.aggregate_key AND status IN ('PENDING', 'IN_FLIGHT', 'FAILED')
            ORDER BY occurred_at, sequence LIMIT 1)
        FOR UPDATE SKIP LOCKED) locked
      WHERE candidate.event_id NOT IN (SELECT unnest(${pickedBefore(index)}))
      LIMIT ${limit} - cardinality(${pickedBefore(index)})) picked)`;
}

/**
 * Locks the rows behind each picked one, up to the first that is locked or not pending, so that a run has no gap.
 * An event that was tried before goes alone: a failing one would have all the rest claimed and released at each retry.
 */
function followers(index: number, upTo: number): string {
  return `pick_${index} AS MATERIALIZED (
    SELECT coalesce(array_agg(event_id), '{}') AS ids, array_agg(bytes) AS sizes FROM (
      SELECT run.* FROM unnest(${pickedBefore(index)}) picked (id), LATERAL (
        SELECT locked.*, bool_and(locked.event_id IS NOT NULL) OVER (ROWS UNBOUNDED PRECEDING) AS unbroken
        FROM (SELECT * FROM outbox_event WHERE event_id = picked.id AND attempt_count = 0 OFFSET 0) head, LATERAL (
          SELECT event_id FROM outbox_event
          WHERE aggregate_key = head.aggregate_key AND status IN ('PENDING', 'IN_FLIGHT', 'FAILED')
            AND (occurred_at, sequence) > (head.occurred_at, head.sequence)
          ORDER BY occurred_at, sequence LIMIT ${upTo}) behind
        LEFT JOIN LATERAL (
          SELECT event_id, ${BYTES} AS bytes FROM outbox_event
          WHERE event_id = behind.event_id AND status || '' = 'PENDING' FOR UPDATE SKIP LOCKED) locked ON true) run
      WHERE unbroken LIMIT greatest(0, ${upTo} - cardinality(${pickedBefore(index)}))) following)`;
}

function pickedBefore(count: number): string {
  const picks = Array.from({ length: count }, (_, index) => `(SELECT ids FROM pick_${index})`);
  return [`'{}'::text[]`, ...picks].join(' || ');
}

function time(date: Date): string {
  return `${escapeLiteral(date.toISOString())}::timestamptz`;
}
