import type { MessageBroker } from '../messaging/message-broker';

/** The active broker, or null when the setting is blank. Throws where setting and broker disagree. */
export function selectBroker(
  setting: string | null | undefined,
  supplied: MessageBroker | null | undefined,
): MessageBroker | null {
  const selected = setting?.trim();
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
