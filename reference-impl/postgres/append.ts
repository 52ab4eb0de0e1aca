import type { ClientBase } from 'pg';
import { validateEvent, type OutboxEvent } from '../core/outbox-event';
import { guarded } from './store-error';

/** The connection on which the caller has begun its transaction. */
export type Transaction = Pick<ClientBase, 'query'> & Partial<Pick<ClientBase, 'getTransactionStatus'>>;

const FIELDS = [
  'eventId',
  'eventType',
  'aggregateType',
  'aggregateId',
  'correlationId',
  'idempotencyKey',
  'occurredAt',
  'payload',
] as const;

const INSERT = `
  INSERT INTO outbox_event (event_id, event_type, aggregate_type, aggregate_id, correlation_id,
                            idempotency_key, occurred_at, payload)
  SELECT * FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[],
                       $6::text[], $7::timestamptz[], $8::text[])`;

/** Adds events to the caller's transaction, in the order given. One invalid event refuses them all. */
export async function appendEvents(transaction: Transaction, events: readonly OutboxEvent[]): Promise<void> {
  if ('idleCount' in transaction) {
    throw new TypeError(
      'Append needs the client that holds your transaction. A pool would commit on its own.',
    );
  }
  // Older versions of pg cannot tell.
  if (transaction.getTransactionStatus?.() === 'I') {
    throw new TypeError('Append needs an open transaction. Await BEGIN on this client first.');
  }
  if (!Array.isArray(events)) throw new TypeError('Append takes a list of events, even for one.');
  events.forEach(validateEvent);
  if (events.length === 0) return;
  const columns = FIELDS.map((field) => events.map((event: OutboxEvent) => event[field]));
  await guarded('append', () => transaction.query(INSERT, columns));
}
