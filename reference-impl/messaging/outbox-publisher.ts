import { envelopeOf } from '../core/envelope';
import { toError } from '../core/errors';
import type { OutboxEvent } from '../core/outbox-event';
import type { OutboxPublisher, Run } from '../core/ports';
import type { BrokerMessage, MessageBroker } from './message-broker';
import { unquoted } from './unquoted';

export type TopicFor = (event: OutboxEvent) => string;

export function contentsOf(event: OutboxEvent): Omit<BrokerMessage, 'topic'> {
  const { key, value, headers } = envelopeOf(event);
  // Joined as bytes: joining the text would copy the payload on the heap.
  return { key: Buffer.from(key), value: Buffer.concat(value.map((text) => Buffer.from(text))), headers };
}

/** Fail-closed and silent: the relay records and reports the failure. */
export function createOutboxPublisher(
  broker: MessageBroker,
  topicFor: TopicFor,
  inRuns = false,
): OutboxPublisher {
  const messageOf = (event: OutboxEvent): BrokerMessage => ({ topic: topicFor(event), ...contentsOf(event) });

  async function publish(event: OutboxEvent): Promise<void> {
    try {
      await broker.send(messageOf(event));
    } catch (thrown) {
      throw withheld(thrown, [event]);
    }
  }

  async function inOrder(run: Run<OutboxEvent>): Promise<number> {
    const [first, ...rest] = run;
    try {
      const messages: [BrokerMessage, ...BrokerMessage[]] = [messageOf(first)];
      try {
        for (const event of rest) messages.push(messageOf(event));
      } catch {
        // The run ends before that event, which fails in its own turn.
      }
      const stored = await broker.send.inOrder?.(messages);
      if (stored && Number.isInteger(stored) && stored > 0 && stored <= messages.length) return stored;
      throw new TypeError('send.inOrder must resolve with how many of its messages the broker holds.');
    } catch (thrown) {
      throw withheld(thrown, run);
    }
  }

  return { publish: inRuns && broker.send.inOrder ? Object.assign(publish, { inOrder }) : publish };
}

const withheld = (thrown: unknown, events: readonly OutboxEvent[]): Error =>
  unquoted(toError(thrown), ...events.flatMap(({ payload, idempotencyKey }) => [payload, idempotencyKey]));
