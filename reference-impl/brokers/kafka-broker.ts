import type { Send } from '../core/ports';
import type { BrokerMessage, MessageBroker } from '../messaging/message-broker';

/** The seam for a Kafka client, so that a fork can bring its own. */
export interface KafkaSender {
  /** Must resolve only once every in-sync replica has the record (`acks=all`). */
  send: Send<BrokerMessage>;
  close(): Promise<void>;
}

export interface KafkaBroker extends MessageBroker {
  close(): Promise<void>;
}

export function createKafkaBroker(sender: KafkaSender | null | undefined): KafkaBroker {
  if (typeof sender?.send !== 'function') {
    throw new Error('The broker "kafka" cannot start, because its KafkaSender is missing.');
  }
  const send = async (message: BrokerMessage): Promise<void> => {
    await sender.send(message); // Not returned: a client's record metadata must not escape.
  };
  return {
    brokerId: 'kafka',
    send: Object.assign(send, { inOrder: sender.send.inOrder }),
    close: () => sender.close(),
  };
}
