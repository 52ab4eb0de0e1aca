import type { MessagePublisher, OutboxPublisher } from '../core/ports';

/** The `dependency_name` in logs while no broker is selected. */
export const DISABLED = 'disabled';

export class MessagingDisabledError extends Error {
  override readonly name = 'MessagingDisabledError';

  constructor(port: string) {
    super(`The ${port} was called, but messaging is disabled because the broker setting is blank.`);
  }
}

// Neither may return: a publish that returns would be taken for a delivery.
export const disabledOutboxPublisher: OutboxPublisher = Object.freeze({
  publish: () => Promise.reject(new MessagingDisabledError('outbox publisher')),
});

export const disabledMessagePublisher: MessagePublisher = Object.freeze({
  publish: () => Promise.reject(new MessagingDisabledError('message publisher')),
});
