import type { Destination, DestinationKind, StoredMessage } from '../../../brokers/broker';
import { freshDestination } from '../../../harness/destinations';
import type { ArmedFault } from '../../../harness/fault-ledger';
import type { Scope } from '../../../harness/scope';
import { copiesOf } from './read-back';
import type { AdapterSend } from './sender';
import type { Stage } from './stage';

const REFUSALS = {
  refusing: "the broker's refusal of a message",
  'size-limited': "the broker's refusal of an oversize message",
  unroutable: 'a send to a destination that does not exist',
};

/** A destination of one check. Any but an open one is a fault, which has to strike. */
export class Target {
  static async create(
    stage: Stage,
    scope: Scope,
    kind: DestinationKind,
    partitions?: number,
    nameEnding?: string,
  ): Promise<Target> {
    const destination = await freshDestination(stage, kind, partitions, { nameEnding });
    if (kind === 'open') return new Target(destination);
    const refusal = scope.faults.arm('fail-send', REFUSALS[kind], { hint: 'The broker stored the message.' });
    const wasMissing = kind === 'unroutable' && (await stage.client.exists?.(destination.topic)) !== true;
    return new Target(destination, refusal, wasMissing);
  }

  private constructor(
    readonly destination: Destination,
    private readonly refusal?: ArmedFault,
    /** Then a send meets the fault even where the broker or the adapter goes on to create the destination. */
    private readonly wasMissing = false,
  ) {}

  /** Whether the broker was set up to turn this send down. */
  refuses({ message }: AdapterSend): boolean {
    const { topic, oversizeBytes = 0 } = this.destination;
    const fits = this.refusal?.text === REFUSALS['size-limited'] && message.value.length < oversizeBytes;
    return this.refusal !== undefined && message.topic === topic && !fits;
  }

  /** The evidence of a refusal is a message that the destination does not hold. */
  countRefusals(sends: readonly AdapterSend[], records: readonly StoredMessage[]): void {
    const met = ({ message }: AdapterSend): boolean =>
      this.wasMissing || copiesOf(message, records).length === 0;
    this.refusal?.strike(sends.filter((send) => this.refuses(send) && met(send)).length);
  }
}
