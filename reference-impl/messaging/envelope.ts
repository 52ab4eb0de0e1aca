import type { OutboxEvent } from '../core/outbox-event';
import type { BrokerMessage } from './message-broker';

const ENVELOPE_VERSION = 1;

export function toBrokerMessage(event: OutboxEvent, topic: string): BrokerMessage {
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
    topic,
    key: Buffer.from(aggregateId),
    // Spliced in as text: parsing the payload would round its numbers.
    value: Buffer.from(`${head.slice(0, -1)},"payload":${event.payload}}`),
    headers: { event_id: eventId, event_type: eventType, correlation_id: correlationId },
  };
}
