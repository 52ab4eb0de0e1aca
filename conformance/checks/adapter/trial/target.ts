import type { Destination, DestinationKind, StoredMessage } from '../../../brokers/broker';
import type { Scope } from '../../../harness/scope';
import type { TestMessage } from './messages';
import type { LoggedSend } from './send-log';

const REFUSALS = {
  refusing: "the broker's refusal of a message",
  'size-limited': "the broker's refusal of an oversize message",
  unroutable: 'a send to a destination that does not exist',
  undeclared: 'a send to a destination with no exchange',
  forbidden: 'a send to a destination that may not be written',
};

/** A destination of one check. Any but an open one is a fault, which has to strike. */
export class Target {
  /** As of the latest reading. */
  records: readonly StoredMessage[] = [];
  /** Then a send meets the fault even where the broker or the adapter goes on to create the destination. */
  wasMissing = false;
  private refusals = 0;

  constructor(
    readonly destination: Destination,
    readonly kind: DestinationKind,
    scope: Scope,
  ) {
    const options = { lane: 'broker', hint: 'The broker stored the message.', evidence: () => this.refusals };
    if (kind !== 'open') scope.faults.arm('fail-send', REFUSALS[kind], options);
  }

  /** Whether the broker was set up to turn this message down. */
  refuses(message: TestMessage): boolean {
    const { topic, oversizeBytes = 0 } = this.destination;
    const fits = this.kind === 'size-limited' && message.value.length < oversizeBytes;
    return this.kind !== 'open' && message.topic === topic && !fits;
  }

  /** The evidence of a refusal is a message that the destination does not hold. */
  countRefusals(sends: readonly LoggedSend[]): void {
    const refused = sends.filter(({ message }) => this.refuses(message));
    this.refusals = refused.filter(({ copies }) => this.wasMissing || !copies[0]).length;
  }
}
