CREATE TABLE outbox_event (
  event_id        uuid PRIMARY KEY,
  event_type      text NOT NULL,
  aggregate_type  text NOT NULL,
  aggregate_id    text NOT NULL,
  correlation_id  text NOT NULL,
  idempotency_key text NOT NULL,
  occurred_at     timestamptz NOT NULL,
  payload         text NOT NULL,
  status          text NOT NULL,
  attempt_count   integer NOT NULL,
  next_attempt_at timestamptz,
  claimed_at      timestamptz,
  claim_token     uuid
);

CREATE INDEX outbox_event_open ON outbox_event (aggregate_type, aggregate_id, occurred_at)
  WHERE status IN ('PENDING', 'IN_FLIGHT', 'FAILED');
