import type { ClientBase } from 'pg';
import { chunksOf } from '../core/chunks';
import { messageBytes } from '../core/envelope';
import { validateEvent, type OutboxEvent } from '../core/outbox-event';
import { guarded, OutboxStoreError } from './store-error';
import { announceAfter } from './wake-ups';

/** The connection on which the caller has begun its transaction. */
export type Transaction = Pick<ClientBase, 'query'> & Partial<Pick<ClientBase, 'getTransactionStatus'>>;

/** Kafka, Redpanda and NATS take 1 MiB by default, with their own framing. */
export const DEFAULT_MAX_EVENT_BYTES = 1_000_000;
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

const NO_ACTIVE_TRANSACTION = '25P01';

export interface AppendOptions {
  readonly maxEventBytes?: number;
  readonly wakeOnCommit?: boolean;
  /** Throws for a valid event that the broker could never take. */
  readonly admit?: (event: OutboxEvent) => void;
}

/** Adds events to the caller's transaction, in the order given. One invalid event refuses them all. */
export async function appendEvents(
  transaction: Transaction,
  events: readonly OutboxEvent[],
  { maxEventBytes = DEFAULT_MAX_EVENT_BYTES, wakeOnCommit = true, admit }: AppendOptions = {},
): Promise<void> {
  if ('idleCount' in transaction) {
    throw new TypeError(
      'Append needs the client that holds your transaction. A pool would commit on its own.',
    );
  }
  if (!Array.isArray(events)) throw new TypeError('Append takes a list of events, even for one.');
  events.forEach((event: OutboxEvent) => {
    // The size comes first, since parsing a huge payload could exhaust the heap.
    const bytes = messageBytes(event);
    if (!(bytes <= maxEventBytes))
      throw new RangeError(
        `An event has ${bytes} bytes as a message, and maxEventBytes allows ${maxEventBytes}.`,
      );
    validateEvent(event);
    admit?.(event);
  });
  await demandOpen(transaction);
  for (const chunk of chunksOf<OutboxEvent>(events, messageBytes, STATEMENT_BYTES)) {
    const columns = FIELDS.map((field) => chunk.map((event) => event[field]));
    await guarded('append', () => transaction.query(INSERT, columns));
  }
  if (wakeOnCommit && events.length > 0) announceAfter(transaction);
}

/** Only pg 8.21 and later can vouch for it. The server always knows, and an empty savepoint costs it nothing. */
async function demandOpen(transaction: Transaction): Promise<void> {
  if (transaction.getTransactionStatus?.() === 'T') return;
  try {
    await transaction.query('SAVEPOINT outbox_append; RELEASE outbox_append');
  } catch (thrown) {
    const error = new OutboxStoreError('append', thrown);
    throw error.code === NO_ACTIVE_TRANSACTION
      ? new TypeError('Append needs an open transaction. Await BEGIN on this client first.')
      : error;
  }
}
