import { setTimeout as sleep } from 'node:timers/promises';
import type { Publish } from '../../../brokers/namespace';
import type { Piece, SendFinder } from './gateway';
import type { Intake } from './intake';

/** Enough to see a marker or an id that two reads have split. */
const OVERLAP_BYTES = 35;
/** How long the name of the destination waits for the event that follows it in another read. */
const LEAD_WAIT_MS = 100;

/** Sends these events to another destination, whose name is as long, so that no length on the wire changes. */
export interface Diversion {
  readonly events: ReadonlySet<string>;
  readonly from: string;
  readonly to: string;
}

/** AMQP's basic.publish, a NATS publish outside its own API, and Redis's commands that hand on a message. */
// eslint-disable-next-line no-control-regex
const PUBLISHES = /\x01..\0\0..\0\x3c\0\x28|^H?PUB [^$]|\r\n(XADD|S?PUBLISH|[LR]PUSH)\r\n/ims;

/** Marks the sends that name no event and that `turnsAway` refuses. */
export function withoutForeign(finder: SendFinder, turnsAway: (send: Piece) => boolean): SendFinder {
  return {
    heardReply: () => finder.heardReply?.(),
    async piecesOf(request) {
      const pieces = await finder.piecesOf(request);
      if (pieces.some(({ events }) => events?.length)) return pieces;
      const isSend = ({ bytes, events }: Piece) => events ?? PUBLISHES.test(bytes.toString('latin1'));
      return pieces.map((piece) => (isSend(piece) && turnsAway(piece) ? { ...piece, foreign: true } : piece));
    },
  };
}

/** For a broker whose publishes the suite can unpack. A batch is one send. */
export function wholeRequests(
  unpack: (request: Buffer) => Promise<Publish | undefined>,
  intake: Intake,
): SendFinder {
  return {
    async piecesOf(bytes) {
      const publish = await unpack(bytes);
      const named = publish?.contents.flatMap((content) =>
        intake.eventsIn(content.bytes, content.destination),
      );
      return [{ bytes, events: named && [...new Set(named)], refused: publish?.refused }];
    },
  };
}

/**
 * For any protocol: a send begins where an event is first named. The broker cannot have the whole message while that is
 * held back, and it has every message before it.
 */
export class ByMention implements SendFinder {
  private tail: Buffer = Buffer.alloc(0);
  /** One message may name its event several times. The same event after a reply is another send. */
  private latest: readonly string[] = [];
  /** The bytes since the latest send began, which end with the address of the next. */
  private lead: Buffer[] = [];

  constructor(
    private readonly intake: Intake,
    private readonly diversion: () => Diversion | undefined,
  ) {}

  heardReply(): void {
    this.latest = [];
  }

  piecesOf(request: Buffer): Piece[] {
    const window = Buffer.concat([this.tail, request]);
    const seen = this.tail.length;
    this.tail = window.subarray(-OVERLAP_BYTES);
    const starts: { at: number; events?: readonly string[] }[] = [{ at: 0 }];
    for (const { start, end, events } of this.intake.mentionsIn(window)) {
      if (end <= seen || events.every((id) => this.latest.includes(id))) continue;
      starts.push({ at: Math.max(0, start - seen), events: (this.latest = events) });
    }
    return starts
      .map(({ at, events }, index) => ({ bytes: request.subarray(at, starts[index + 1]?.at), events }))
      .filter(({ bytes, events }) => bytes.length > 0 || events)
      .map((piece, index, all) => this.divert(piece, index === all.length - 1));
  }

  private divert(piece: Piece, isLast: boolean): Piece {
    const diversion = this.diversion();
    if (!diversion) return piece;
    const { events, from, to } = diversion;
    if (piece.events?.some((id) => events.has(id)))
      for (const bytes of this.lead) for (let at; (at = bytes.indexOf(from)) >= 0;) bytes.write(to, at);
    if (piece.events) this.lead = [];
    this.lead.push(piece.bytes);
    return isLast && piece.bytes.includes(from) ? { ...piece, ready: sleep(LEAD_WAIT_MS) } : piece;
  }
}
