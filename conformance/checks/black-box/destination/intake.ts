import { isUtf8 } from 'node:buffer';
import { brotliDecompressSync, unzipSync } from 'node:zlib';
import type { FaultProxy } from '../../../faults/fault-proxy';
import type { Message } from '../../../history/history';
import { errorMessage } from '../../../support/error-message';
import type { Decode } from '../config/black-box-config';
import type { EventSource, Mention } from '../rig/event-source';
import type { EvidenceLog } from '../../../history/evidence-log';

export const MAX_BODY_BYTES = 64 * 1024 * 1024;
const MOST_UNCLAIMED = 100;
const GZIP = Buffer.from([0x1f, 0x8b, 0x08]);
const LIMIT = { maxOutputLength: MAX_BODY_BYTES };

/** A message as it came. Header names are in lower case. */
export interface Envelope {
  readonly body: Buffer;
  readonly headers: Readonly<Record<string, string>>;
  /** A record's key, or a request's path. */
  readonly key: string;
  /** Tells an application's destinations apart. */
  readonly destination: string;
}

export interface Opened extends Omit<Envelope, 'body'> {
  readonly text: string;
  readonly messages: Message[];
}

export interface Recognizer {
  recognize(opened: Opened): Message[];
  /** Those of a request's messages that go to the destination, by their ids. */
  partsTo(eventId: string, destination: string): string[];
}

/** Turns what a destination got into history, whatever the destination. */
export class Intake {
  /** Why the latest message that held no payload could not even be read as text. */
  unreadable?: string;
  /** Whether any payload has been found yet. */
  hasRead = false;
  /**
   * Set while no message has held a marker, where the suite wrote the rows itself. Until one does they wait here,
   * since the relay may only be unable to read such a row.
   */
  withheld?: Parameters<Intake['record']>[];
  /** Each sender's way to the check's database. */
  readonly databases = new Map<number, FaultProxy>();
  private readonly unexplained = new Set<number>();
  /** Hears of each message that is stored. */
  onStored?: (opened: Opened) => void;
  /** For an application, whose messages hold no payload of the suite's. */
  application?: Recognizer;
  /** Its latest messages that belonged to no request, since a reply may yet claim one. */
  private unclaimed: Parameters<Intake['record']>[] = [];

  constructor(
    private readonly events: EventSource,
    private readonly log: EvidenceLog,
    private readonly decode?: Decode,
  ) {}

  /** Asked of a send that names no event. From a process that is not on the check's database, it may be a real one. */
  turnsAway(from: number): boolean {
    this.unexplained.add(from);
    return this.isStranger(from);
  }

  /** Whether it has sent such a message, and has still not been seen on the check's database. */
  isStranger(from: number): boolean {
    return this.unexplained.has(from) && this.databases.get(from)?.counts.replyBytes === 0;
  }

  async open({ body, headers, key, destination }: Envelope): Promise<Opened> {
    let text = body.toString();
    let problem: string | undefined;
    try {
      const bytes = unpack(body, headers['content-encoding']);
      const decoded = Buffer.from((await this.decode?.(bytes, headers)) ?? bytes);
      text = decoded.toString();
      if (!isUtf8(decoded) || decoded.includes(0)) problem = 'it is not text';
    } catch (error) {
      problem = `decoding it failed: ${errorMessage(error)}`;
    }
    const opened = { headers, key, destination, text, messages: [] };
    if (this.application) return { ...opened, messages: this.application.recognize(opened) };
    const messages = this.events.recognize(text, [key, ...Object.entries(headers).flat()].join('\n'));
    if (messages.some(({ carriesId }) => carriesId !== undefined)) this.hasRead = true;
    else if (problem) this.unreadable = `${problem}; it begins ${body.subarray(0, 16).toString('hex')}`;
    // Until one has been read, it is the suite that cannot read them, and no message is held against the relay.
    return { ...opened, messages: problem && !this.hasRead ? [] : messages };
  }

  /** An application's reply has named an event. */
  reconsider(): void {
    for (const [type, opened, place] of this.unclaimed.splice(0))
      this.record(type, { ...opened, messages: this.application?.recognize(opened) ?? [] }, place);
  }

  record(type: 'delivery' | 'refusal', opened: Opened, place: Pick<Message, 'from' | 'partition'>): void {
    const { withheld } = this;
    if (withheld && this.events.mentionedIn(opened.text).length === 0) {
      withheld.push([type, opened, place]);
      return;
    }
    this.withheld = undefined;
    for (const earlier of withheld ?? []) this.record(...earlier);
    if (opened.messages.length === 0)
      this.unclaimed = [...this.unclaimed.slice(-MOST_UNCLAIMED), [type, opened, place]];
    for (const message of opened.messages) this.log.message(type, { ...message, ...place });
    if (type === 'delivery') this.onStored?.(opened);
  }

  /** The events in a publish. The destination is empty where the wire does not tell it. */
  eventsIn(bytes: Buffer, destination: string): string[] {
    const named = this.mentionsIn(bytes).flatMap(({ events }) => events);
    return named.flatMap((id) => (destination && this.application?.partsTo(id, destination)) || id);
  }

  /** Where events are named in what a client sends, whose layout the suite does not know. */
  mentionsIn(bytes: Buffer): Mention[] {
    const mentions = this.events.mentionsIn(bytes.toString('latin1'));
    for (let start = bytes.indexOf(GZIP); start >= 0; start = bytes.indexOf(GZIP, start + 1)) {
      try {
        const inside = this.events.mentionsIn(unzipSync(bytes.subarray(start), LIMIT).toString('latin1'));
        mentions.push(...inside.map(({ events }) => ({ start, end: start + GZIP.length, events })));
      } catch {
        // Three bytes that only looked like the start of gzip.
      }
    }
    return mentions.sort((a, b) => a.start - b.start);
  }
}

function unpack(body: Buffer, encoding = ''): Buffer {
  if (encoding.toLowerCase() === 'br') return brotliDecompressSync(body, LIMIT);
  return encoding.toLowerCase() === 'deflate' || GZIP.equals(body.subarray(0, GZIP.length))
    ? unzipSync(body, LIMIT)
    : body;
}
