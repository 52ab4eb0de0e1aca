import type { MessageBroker } from '../messaging/message-broker';

/** The active broker, or null when the setting is blank. Throws where setting and broker disagree. */
export function selectBroker(options: {
  selectedBroker?: string | null;
  broker?: MessageBroker | null;
}): MessageBroker | null {
  const supplied = options.broker;
  if (supplied && !('selectedBroker' in options) && !supplied.brokerId)
    throw new Error('The supplied broker has no brokerId.');
  const selected = 'selectedBroker' in options ? options.selectedBroker?.trim() : supplied?.brokerId;
  if (!selected) return null;
  if (!supplied) {
    throw new Error(`The broker "${selected}" is selected, but no MessageBroker was supplied.`);
  }
  if (supplied.brokerId !== selected) {
    throw new Error(
      `The broker "${selected}" is selected, but the supplied broker's brokerId is "${supplied.brokerId}".`,
    );
  }
  if (typeof supplied.send !== 'function') {
    throw new Error(
      `The broker "${selected}" is selected, but its sender is missing: it has no send method.`,
    );
  }
  return supplied;
}
