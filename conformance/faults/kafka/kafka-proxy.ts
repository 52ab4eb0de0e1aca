import type { Address, Tap } from '../fault-proxy';
import type { ProxyLink } from '../proxy-link';
import { RefusingProxy } from '../refusing-proxy';
import { API_VERSIONS, PRODUCE, SASL_AUTHENTICATE, SASL_HANDSHAKE } from './apis';
import { capVersions } from './cap-versions';
import { kafkaFrames } from './frames';
import { loginReply } from './plain-login';
import { refuseProduce, TOO_FEW_REPLICAS } from './refuse-produce';
import { readRequest, type KafkaRequest } from './requests';
import { rewriteAddresses } from './rewrite-addresses';

/**
 * A Kafka client asks its first broker for the addresses of all, and connects to those. This proxy
 * answers with its own, one for each broker, so that no traffic goes around the faults.
 */
export class KafkaProxy extends RefusingProxy {
  /** The `acks` of each Produce request so far: 0, 1, or -1 for all. */
  readonly produceAcks: number[] = [];
  /** Whether a SASL/PLAIN login succeeds, whatever its password. */
  acceptsLogins = true;

  static override start(target: Address): Promise<KafkaProxy> {
    return new KafkaProxy().listen(target);
  }

  protected override createTap(_link: ProxyLink): Tap {
    const requests = kafkaFrames();
    const replies = kafkaFrames();
    const unanswered = new Map<number, KafkaRequest>();
    return {
      requests: (chunk) => {
        const frames = requests.push(chunk);
        for (const request of frames.map(readRequest)) {
          if (request?.acks !== undefined) this.produceAcks.push(request.acks);
          if (request && request.acks !== 0) unanswered.set(request.correlationId, request);
        }
        return frames;
      },
      replies: (chunk) =>
        Promise.all(
          replies.push(chunk).map(async (frame) => {
            const correlationId = frame.readInt32BE(4);
            const request = unanswered.get(correlationId);
            unanswered.delete(correlationId);
            return request ? this.rewrite(frame, request) : frame;
          }),
        ),
    };
  }

  private rewrite(reply: Buffer, request: KafkaRequest): Buffer | Promise<Buffer> {
    if (request.apiKey === PRODUCE && this.refusesForNow) {
      this.refusals.push(TOO_FEW_REPLICAS.name);
      reply = refuseProduce(reply, request);
    }
    switch (request.apiKey) {
      case API_VERSIONS:
        return capVersions(reply, request.flexible);
      case SASL_HANDSHAKE:
      case SASL_AUTHENTICATE:
        return loginReply(request, this.acceptsLogins);
      default:
        return rewriteAddresses(reply, request, (address) => this.routeTo(address));
    }
  }
}
