import type { Address, Tap } from '../../../faults/fault-proxy';
import { KafkaProxy } from '../../../faults/kafka/kafka-proxy';
import { isProduce } from '../../../faults/kafka/requests';
import type { ProxyLink } from '../../../faults/proxy-link';
import type { Verdict } from './gate';

type Decide = (produceRequest: Buffer) => Promise<Verdict>;

/** A Kafka proxy that also puts each Produce request to the gate. A rejection is a broken connection. */
export class KafkaGateway extends KafkaProxy {
  static open(bootstrap: Address, decide: Decide): Promise<KafkaGateway> {
    return new KafkaGateway(decide).listen(bootstrap);
  }

  private constructor(private readonly decide: Decide) {
    super();
  }

  /** Requests are put to the gate as they come, and passed on in order until one fails. */
  protected override createTap(link: ProxyLink): Tap {
    const tap = super.createTap(link);
    let broken = false;
    let last = Promise.resolve<Buffer[]>([]);
    const pass = (frame: Buffer, verdict: Verdict): Buffer[] => {
      if (broken) return [];
      broken = verdict !== 'accept';
      if (broken && verdict !== 'lose-ack') link.client.destroy();
      return broken && verdict !== 'lose-ack' ? [] : [frame];
    };
    return {
      requests: async (chunk) => {
        const passing = (await tap.requests(chunk)).map((frame) => {
          const verdict = isProduce(frame) ? this.decide(frame) : 'accept';
          return (last = last.then(async () => pass(frame, await verdict)));
        });
        return (await Promise.all(passing)).flat();
      },
      replies: (chunk) => {
        if (!broken) return tap.replies(chunk);
        link.client.destroy();
        return [];
      },
    };
  }
}
