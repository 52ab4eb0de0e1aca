/**
 * The n-th entry takes the schema to version n. Add new entries at the end; never edit a released one.
 * Names are unqualified, so the connection's `search_path` chooses where the tables live.
 */
export const MIGRATIONS: readonly string[] = [
  `CREATE TABLE outbox_event (
     event_id        text COLLATE "C" PRIMARY KEY,
     sequence        bigint GENERATED ALWAYS AS IDENTITY,
     event_type      text NOT NULL,
     aggregate_type  text NOT NULL,
     aggregate_id    text NOT NULL,
     -- Keeps index entries small. Two aggregates that collide merely wait for each other.
     aggregate_key   bigint NOT NULL
       GENERATED ALWAYS AS (hashtextextended(aggregate_id, hashtextextended(aggregate_type, 0))) STORED,
     correlation_id  text NOT NULL,
     idempotency_key text NOT NULL,
     occurred_at     timestamptz NOT NULL,
     -- Not jsonb, which would reorder keys and respell numbers.
     payload         text NOT NULL,
     status          text NOT NULL DEFAULT 'PENDING'
       CHECK (status IN ('PENDING', 'IN_FLIGHT', 'PUBLISHED', 'FAILED', 'DEAD')),
     attempt_count   integer NOT NULL DEFAULT 0,
     -- When a FAILED row is due, or when the claim on an IN_FLIGHT row expires.
     next_attempt_at timestamptz,
     claim_token     uuid,
     finished_at     timestamptz,
     last_error      text
   -- A claim steps over the index entries of finished rows until a vacuum removes them.
   ) WITH (autovacuum_vacuum_scale_factor = 0.01, autovacuum_vacuum_threshold = 5000, vacuum_index_cleanup = on);
   CREATE INDEX outbox_event_gate ON outbox_event (aggregate_key, occurred_at, sequence)
     WHERE status IN ('PENDING', 'IN_FLIGHT', 'FAILED');
   CREATE INDEX outbox_event_pending_by_aggregate ON outbox_event (aggregate_key, occurred_at, sequence)
     WHERE status = 'PENDING';
   CREATE INDEX outbox_event_pending_by_age ON outbox_event (occurred_at, sequence)
     WHERE status = 'PENDING';
   CREATE INDEX outbox_event_due ON outbox_event (next_attempt_at, sequence)
     WHERE status IN ('IN_FLIGHT', 'FAILED');
   CREATE INDEX outbox_event_dead ON outbox_event (finished_at) WHERE status = 'DEAD'`,
];
