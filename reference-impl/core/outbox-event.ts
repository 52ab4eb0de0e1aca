import { isStorable, requireIdentifier } from './text';

export interface OutboxEvent {
  readonly eventId: string;
  readonly eventType: string;
  readonly aggregateType: string;
  readonly aggregateId: string;
  readonly correlationId: string;
  readonly idempotencyKey: string;
  /** RFC 3339 with an offset. Text, because a `Date` would drop the microseconds. */
  readonly occurredAt: string;
  /** JSON text, stored and sent exactly as given. */
  readonly payload: string;
}

const IDENTIFIERS = [
  'eventId',
  'eventType',
  'aggregateType',
  'aggregateId',
  'correlationId',
  'idempotencyKey',
] as const;
const MAX_EVENT_ID_LENGTH = 255;
const TIMESTAMP =
  /^(\d{4}-\d\d-\d\d)T([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,6})?(Z|[+-](0\d|1[0-5]):[0-5]\d)$/i;

/** Refuses an event that could not be stored, sent or reported as it is. Errors quote no value. */
export function validateEvent(event: OutboxEvent): void {
  for (const field of IDENTIFIERS) {
    requireIdentifier(field, event[field]);
    if (!isStorable(event[field])) throw new TypeError(`${field} must hold no NUL or lone surrogate.`);
  }
  if (event.eventId.length > MAX_EVENT_ID_LENGTH) {
    throw new TypeError(`eventId must be at most ${MAX_EVENT_ID_LENGTH} characters long.`);
  }
  if (!isTimestamp(event.occurredAt)) {
    throw new TypeError(
      'occurredAt must be RFC 3339 text with an offset under 16 hours, at most six decimals and no leap second.',
    );
  }
  // It is sent in UTC, with four digits for the year.
  const year = new Date(event.occurredAt).getUTCFullYear();
  if (year < 1 || year > 9999) throw new TypeError('occurredAt must be in the years 1 to 9999 in UTC.');
  if (!isJsonText(event.payload)) throw new TypeError('payload must be JSON text with no lone surrogate.');
}

function isTimestamp(value: unknown): boolean {
  const day = typeof value === 'string' ? TIMESTAMP.exec(value)?.[1] : undefined;
  if (day === undefined) return false;
  // Date rolls February 30th over into March, which the round trip shows.
  const parsed = new Date(day);
  return parsed.getUTCFullYear() > 0 && parsed.toISOString().startsWith(day);
}

function isJsonText(value: unknown): boolean {
  if (typeof value !== 'string' || !isStorable(value)) return false;
  try {
    JSON.parse(value);
    return true;
  } catch {
    return false; // The parser's message quotes the payload.
  }
}
