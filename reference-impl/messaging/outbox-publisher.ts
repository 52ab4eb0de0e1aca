import { toError } from '../core/errors';
import type { OutboxEvent } from '../core/outbox-event';
import type { OutboxPublisher } from '../core/ports';
import { toBrokerMessage } from './envelope';
import type { MessageBroker } from './message-broker';

export type TopicFor = (event: OutboxEvent) => string;

/** Fail-closed and silent: the relay records and reports the failure. */
export function createOutboxPublisher(broker: MessageBroker, topicFor: TopicFor): OutboxPublisher {
  return {
    async publish(event) {
      try {
        await broker.send(toBrokerMessage(event, topicFor(event)));
      } catch (thrown) {
        throw toError(thrown);
      }
    },
  };
}
