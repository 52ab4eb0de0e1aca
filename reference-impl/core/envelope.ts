import type { OutboxEvent } from './outbox-event';

const ENVELOPE_VERSION = 1;

/** What is sent for an event, as text. The value is in pieces, so that nobody need copy the payload to measure it. */
export function envelopeOf(event: OutboxEvent) {
  const { eventId, eventType, aggregateType, aggregateId, correlationId, idempotencyKey, occurredAt } = event;
  const head = JSON.stringify({
    envelopeVersion: ENVELOPE_VERSION,
    eventId,
    eventType,
    aggregateType,
    aggregateId,
    correlationId,
    idempotencyKey,
    occurredAt,
  });
  return {
    key: aggregateId,
    // Spliced in as text: parsing the payload would round its numbers.
    value: [`${head.slice(0, -1)},"payload":`, event.payload, '}'],
    headers: { event_id: eventId, event_type: eventType, correlation_id: correlationId },
  };
}

/** The size in UTF-8 of the key, value and headers that are sent for an event. What is not text counts as nothing. */
export function messageBytes(event: OutboxEvent): number {
  // However it was given, the time is sent in this form.
  const { key, value, headers } = envelopeOf({ ...event, occurredAt: '0000-00-00T00:00:00.000000Z' });
  return [key, ...value, ...Object.entries(headers).flat()].reduce(
    (sum: number, text: unknown) => sum + (typeof text === 'string' ? Buffer.byteLength(text) : 0),
    0,
  );
}
