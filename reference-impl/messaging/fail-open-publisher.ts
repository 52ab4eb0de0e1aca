import { contain } from '../core/contain';
import { describeError, toError } from '../core/errors';
import type { MessagePublisher } from '../core/ports';
import type { Log } from './log';
import type { MessageBroker } from './message-broker';
import { unquoted } from './unquoted';

export function createFailOpenPublisher(broker: MessageBroker, log: Log): MessagePublisher {
  return {
    async publish({ topic, key, correlationId, payload }) {
      try {
        await broker.send({
          topic,
          key: key === undefined ? null : Buffer.from(key),
          value: Buffer.from(payload),
          headers: { correlation_id: correlationId },
        });
      } catch (thrown) {
        const fields = {
          dependency_name: broker.brokerId,
          dependency_type: 'messaging',
          correlation_id: correlationId,
          stack_trace: describeError(unquoted(toError(thrown), payload), { frames: true }),
        };
        await contain(() => log.warn(fields, 'A message could not be published and was dropped'));
      }
    },
  };
}
