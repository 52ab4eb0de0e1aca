import type { Tap } from '../fault-proxy';
import type { ProxyLink } from '../proxy-link';
import { FETCH } from './apis';
import { readGroupRequest, type OffsetCommit } from './group-requests';
import { KafkaProxy } from './kafka-proxy';
import { readRequest } from './requests';

/** `error` has the broker refuse the commit. `cut` closes the connection before it, and `lost-reply` after it. */
export type CommitFault = 'error' | 'cut' | 'lost-reply';

/** A Kafka proxy that follows one consumer's dealings with its group. */
export class GroupProxy extends KafkaProxy {
  /** The group of each member id that has been used. One process may hold several members. */
  readonly members = new Map<string, string>();
  readonly seen = { joins: 0, fetches: 0 };
  onFetch?: () => void;
  /** The commit waits for it. `struck` tells whether the fault that it chose has since shown on the wire. */
  onCommit?: (commit: OffsetCommit, struck: () => boolean) => Promise<CommitFault | undefined>;

  protected override createTap(link: ProxyLink): Tap {
    const tap = super.createTap(link);
    /** By correlation id. Each tells whether the reply may pass. */
    const awaited = new Map<number | undefined, (reply: Buffer) => boolean>();
    const pass = async (frame: Buffer): Promise<Buffer[]> => {
      const request = readRequest(frame);
      if (request?.apiKey === FETCH) {
        this.seen.fetches += 1;
        this.onFetch?.();
      }
      const { group = '', member, joins, commit } = (request && readGroupRequest(request)) ?? {};
      if (member) this.members.set(member, group);
      if (joins) this.seen.joins += 1;
      let struck = false;
      const fault = commit && (await this.onCommit?.(commit, () => struck));
      if (!fault) return [frame];
      if (fault === 'cut') {
        struck = link.client.writable;
        link.destroy();
        return [];
      }
      awaited.set(request?.correlationId, (reply) => {
        // It ends with its last partition's error code, and in flexible versions three empty lists of tags.
        struck =
          fault === 'lost-reply' || reply.readInt16BE(reply.length - (request?.flexible ? 5 : 2)) !== 0;
        return fault === 'error';
      });
      return [fault === 'error' ? commit.stale() : frame];
    };
    return {
      requests: async (chunk) => (await Promise.all((await tap.requests(chunk)).map(pass))).flat(),
      replies: async (chunk) => {
        const frames = await tap.replies(chunk);
        if (frames.every((frame) => frame.length < 8 || (awaited.get(frame.readInt32BE(4))?.(frame) ?? true)))
          return frames;
        link.destroy();
        return [];
      },
    };
  }
}
