import { envelopeOf } from '../core/envelope';
import { toError } from '../core/errors';
import type { OutboxEvent } from '../core/outbox-event';
import type { OutboxPublisher } from '../core/ports';
import type { BrokerMessage, MessageBroker } from './message-broker';
import { unquoted } from './unquoted';

export type TopicFor = (event: OutboxEvent) => string;

export function contentsOf(event: OutboxEvent): Omit<BrokerMessage, 'topic'> {
  const { key, value, headers } = envelopeOf(event);
  // Joined as bytes: joining the text would copy the payload on the heap.
  return { key: Buffer.from(key), value: Buffer.concat(value.map((text) => Buffer.from(text))), headers };
}

/** Fail-closed and silent: the relay records and reports the failure. */
export function createOutboxPublisher(broker: MessageBroker, topicFor: TopicFor): OutboxPublisher {
  return {
    async publish(event) {
      try {
        await broker.send({ topic: topicFor(event), ...contentsOf(event) });
      } catch (thrown) {
        throw unquoted(toError(thrown), event.payload, event.idempotencyKey);
      }
    },
  };
}
