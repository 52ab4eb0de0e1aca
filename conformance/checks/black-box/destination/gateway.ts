import type { Tap } from '../../../faults/fault-proxy';
import type { ProxyLink } from '../../../faults/proxy-link';
import type { Verdict } from './gate';

/** A stretch of what a client sends. */
export interface Piece {
  readonly bytes: Buffer;
  /** Given where a send begins: the events in it. */
  readonly events?: readonly string[];
  /** It must not reach the broker, whatever the gate would say. */
  readonly foreign?: boolean;
  /** Crosses in its place when it is rejected. */
  readonly refused?: Buffer;
  /** It waits for this before it crosses. */
  readonly ready?: Promise<unknown>;
}

/** Finds the sends in one connection's requests. */
export interface SendFinder {
  piecesOf(request: Buffer): Piece[] | Promise<Piece[]>;
  heardReply?(): void;
}

/** Puts each send to the gate as it comes, and passes them on in order until one fails. Unless the broker can be made to refuse it, a rejection is a broken connection. */
export function gateway(
  inner: Tap,
  link: ProxyLink,
  finder: SendFinder,
  decide: (events: readonly string[]) => Promise<Verdict>,
): Tap {
  let state: 'open' | 'losing-ack' | 'broken' = 'open';
  let found = Promise.resolve<Piece[]>([]);
  let passed = Promise.resolve<Buffer[]>([]);
  const pass = ({ bytes, refused }: Piece, verdict?: Verdict): Buffer[] => {
    // The rest of a send whose acknowledgement is to be lost must still reach the broker.
    if (state === 'losing-ack' && verdict === undefined) return [bytes];
    if (state !== 'open') return ((state = 'broken'), []);
    if (refused && (verdict === 'reject' || verdict === 'poison')) return [refused];
    if (verdict === 'lose-ack') state = 'losing-ack';
    else if (verdict !== undefined && verdict !== 'accept') {
      state = 'broken';
      link.client.destroy();
      return [];
    }
    return [bytes];
  };
  return {
    requests: async (chunk) => {
      const requests = inner.requests(chunk);
      found = Promise.all([requests, found]).then(async ([all]) =>
        (await Promise.all(all.map(async (request) => finder.piecesOf(request)))).flat(),
      );
      const passing = (await found).map((piece) => {
        const { events, ready, foreign } = piece;
        const verdict = foreign ? ('drop' as const) : events && decide(events);
        return (passed = Promise.all([verdict, ready, passed]).then(([given]) => pass(piece, given)));
      });
      return (await Promise.all(passing)).flat();
    },
    replies: (chunk) => {
      finder.heardReply?.();
      if (state === 'open') return inner.replies(chunk);
      link.client.destroy();
      return [];
    },
  };
}
