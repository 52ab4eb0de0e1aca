import type { Tap } from '../fault-proxy';
import type { ProxyLink } from '../proxy-link';
import { RefusingProxy } from '../refusing-proxy';
import { API_VERSIONS, PRODUCE, SASL_AUTHENTICATE, SASL_HANDSHAKE } from './apis';
import { capVersions } from './cap-versions';
import { frameOf, kafkaFrames } from './frames';
import { BARE_TOKEN_STAND_IN, loginReply, STAND_IN_ID } from './plain-login';
import { produceError, refuseProduce, TOO_FEW_REPLICAS } from './refuse-produce';
import { readRequest, type KafkaRequest } from './requests';
import { rewriteAddresses } from './rewrite-addresses';

/**
 * A Kafka client asks its first broker for the addresses of all, and connects to those. This proxy
 * answers with its own, one for each broker, so that no traffic goes around the faults.
 */
export class KafkaProxy extends RefusingProxy {
  /** The `acks` of each Produce request so far: 0, 1, or -1 for all. */
  readonly produceAcks: number[] = [];
  /** Hears of each Produce request that the broker failed: with this error code, or by closing the connection. */
  onFailedProduce?: (code?: number) => void;
  /** Whether a SASL/PLAIN login succeeds, whatever its password. */
  private acceptsLogins = true;
  readonly logins = { accepted: 0, refused: 0 };

  refuseLogins(): void {
    this.acceptsLogins = false;
  }

  protected override createTap(link: ProxyLink): Tap {
    const requests = kafkaFrames();
    const replies = kafkaFrames();
    const unanswered = new Map<number, KafkaRequest>();
    let tokenIsNext = false;
    const read = (frame: Buffer): Buffer => {
      if (tokenIsNext) {
        tokenIsNext = false;
        return BARE_TOKEN_STAND_IN;
      }
      const request = readRequest(frame);
      if (request?.acks !== undefined) this.produceAcks.push(request.acks);
      if (request && request.acks !== 0) unanswered.set(request.correlationId, request);
      tokenIsNext = request?.apiKey === SASL_HANDSHAKE && request.version === 0;
      return frame;
    };
    link.server.once('close', () => {
      for (const { apiKey } of unanswered.values()) if (apiKey === PRODUCE) this.onFailedProduce?.();
    });
    return {
      requests: (chunk) => requests.push(chunk).map(read),
      replies: (chunk) =>
        Promise.all(
          replies.push(chunk).map(async (frame) => {
            const correlationId = frame.readInt32BE(4);
            const request = unanswered.get(correlationId);
            if (!request && correlationId === STAND_IN_ID) return this.answerBareToken(link);
            unanswered.delete(correlationId);
            return request ? this.rewrite(frame, request) : frame;
          }),
        ),
    };
  }

  private judgeLogin(): boolean {
    this.logins[this.acceptsLogins ? 'accepted' : 'refused'] += 1;
    return this.acceptsLogins;
  }

  /** A bare token has no way to carry an error, so a broker refuses it by closing the connection. */
  private answerBareToken(link: ProxyLink): Buffer {
    if (!this.judgeLogin()) link.destroy();
    return frameOf();
  }

  private rewrite(reply: Buffer, request: KafkaRequest): Buffer | Promise<Buffer> {
    if (request.apiKey === PRODUCE && this.onFailedProduce) {
      const code = produceError(reply, request);
      if (code) this.onFailedProduce(code);
    }
    if (request.apiKey === PRODUCE && this.refusesForNow) {
      this.refusals.push(TOO_FEW_REPLICAS.name);
      reply = refuseProduce(reply, request);
    }
    switch (request.apiKey) {
      case API_VERSIONS:
        return capVersions(reply, request.flexible);
      case SASL_HANDSHAKE:
        return loginReply(request, true);
      case SASL_AUTHENTICATE:
        return loginReply(request, this.judgeLogin());
      default:
        return rewriteAddresses(reply, request, (address) => this.routeTo(address));
    }
  }
}
