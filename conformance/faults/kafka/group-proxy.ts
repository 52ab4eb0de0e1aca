import type { Address, Tap } from '../fault-proxy';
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
  /** The commit waits for it. */
  onCommit?: (commit: OffsetCommit) => Promise<CommitFault | undefined>;

  static override start(target: Address): Promise<GroupProxy> {
    return new GroupProxy().listen(target);
  }

  protected override createTap(link: ProxyLink): Tap {
    const tap = super.createTap(link);
    let doomed: number | undefined;
    const pass = async (frame: Buffer): Promise<Buffer[]> => {
      const request = readRequest(frame);
      if (request?.apiKey === FETCH) this.seen.fetches += 1;
      const { group = '', member, joins, commit } = (request && readGroupRequest(frame, request)) ?? {};
      if (member) this.members.set(member, group);
      if (joins) this.seen.joins += 1;
      const fault = commit && (await this.onCommit?.(commit));
      if (fault === 'lost-reply') doomed = request?.correlationId;
      if (fault === 'cut') link.destroy();
      return fault === 'cut' ? [] : [commit && fault === 'error' ? commit.stale() : frame];
    };
    return {
      requests: async (chunk) => (await Promise.all((await tap.requests(chunk)).map(pass))).flat(),
      replies: async (chunk) => {
        const frames = await tap.replies(chunk);
        if (!frames.some((frame) => frame.length >= 8 && frame.readInt32BE(4) === doomed)) return frames;
        link.destroy();
        return [];
      },
    };
  }
}
