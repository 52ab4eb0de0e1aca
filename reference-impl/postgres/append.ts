import type { ClientBase } from 'pg';
import { chunksOf } from '../core/chunks';
import { validateEvent, type OutboxEvent } from '../core/outbox-event';
import { guarded } from './store-error';

/** The connection on which the caller has begun its transaction. */
export type Transaction = Pick<ClientBase, 'query'> & Partial<Pick<ClientBase, 'getTransactionStatus'>>;

export const DEFAULT_MAX_EVENT_BYTES = 16 * 1024 * 1024;
/** pg builds each column of a statement as one string, several times over. */
const STATEMENT_BYTES = 4 * 1024 * 1024;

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

/** The payload and the identifiers, in UTF-8. What is not text is left for `validateEvent` to refuse. */
function bytesOf(event: OutboxEvent): number {
  return FIELDS.reduce((sum, field) => {
    const value: unknown = event[field];
    return field !== 'occurredAt' && typeof value === 'string' ? sum + Buffer.byteLength(value) : sum;
  }, 0);
}

/** Adds events to the caller's transaction, in the order given. One invalid event refuses them all. */
export async function appendEvents(
  transaction: Transaction,
  events: readonly OutboxEvent[],
  { maxEventBytes = DEFAULT_MAX_EVENT_BYTES }: { maxEventBytes?: number } = {},
): Promise<void> {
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
  for (const bytes of events.map(bytesOf)) {
    if (!(bytes <= maxEventBytes))
      throw new RangeError(`An event has ${bytes} bytes, and maxEventBytes allows ${maxEventBytes}.`);
  }
  events.forEach(validateEvent);
  for (const chunk of chunksOf<OutboxEvent>(events, bytesOf, STATEMENT_BYTES)) {
    const columns = FIELDS.map((field) => chunk.map((event) => event[field]));
    await guarded('append', () => transaction.query(INSERT, columns));
  }
}
