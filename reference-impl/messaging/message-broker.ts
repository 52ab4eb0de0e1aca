import type { Send } from '../core/ports';

export interface BrokerMessage {
  readonly topic: string;
  readonly key: Uint8Array | null;
  readonly value: Uint8Array;
  readonly headers: Record<string, string>;
}

/** All that a broker must offer. Whoever creates a broker also closes it. */
export interface MessageBroker {
  /** What the broker setting must say to select this broker. */
  readonly brokerId: string;
  /** Must resolve only once the broker holds the message, because the row is then marked published. */
  send: Send<BrokerMessage>;
  /** Throws for a message that no setting of the broker would let through, so that `append` can refuse its event. */
  validate?(message: Omit<BrokerMessage, 'topic'>): void;
}
