import type { OutboxEvent } from '../reference-impl/core/outbox-event';

/** An event of its own aggregate, unless the overrides say otherwise. */
export function anEvent(eventId: string, overrides: Partial<OutboxEvent> = {}): OutboxEvent {
  return {
    eventId,
    eventType: 'OrderPlaced',
    aggregateType: 'order',
    aggregateId: `aggregate-${eventId}`,
    correlationId: `correlation-${eventId}`,
    idempotencyKey: `secret-key-${eventId}`,
    occurredAt: '2025-01-01T00:00:00.000000Z',
    payload: '{"card":"secret-payload"}',
    ...overrides,
  };
}

/** An event of the one shared aggregate, this many microseconds after the default time. */
export function inLine(eventId: string, microseconds: number): OutboxEvent {
  const occurredAt = `2025-01-01T00:00:00.${String(microseconds).padStart(6, '0')}Z`;
  return anEvent(eventId, { aggregateId: 'shared', occurredAt });
}
