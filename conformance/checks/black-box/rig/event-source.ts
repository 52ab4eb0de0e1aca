import { createHash, randomBytes } from 'node:crypto';
import { parse } from 'lossless-json';
import { canonical, findPayloads, MARKERS, markersIn } from '../../../harness/payloads';
import type { HistoryEvent, Message } from '../../../history/history';
import { excerpt } from '../../../support/excerpt';
import type { StampedEvent } from '../writers/writer';

/** Kafka topics are given a limit below this, so that poison is a real refusal there. */
export const POISON_BYTES = 256 * 1024;
const UUIDS = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/gi;
/** An id of the suite's, after its first group. It is far quicker to search for than any UUID. */
const ID_ENDINGS = /-[0-9a-f]{4}-4[0-9a-f]{3}-8[0-9a-f]{3}-[0-9a-f]{12}/gi;
/** A shorter id would be found by chance. */
const LONG_WORDS = /[\w-]{8,}/g;
const FIRST_GROUP = 8;

export interface Mention {
  readonly start: number;
  readonly end: number;
  readonly events: readonly string[];
}

export interface TestEvent extends HistoryEvent {
  readonly marker: string;
  /** The JSON text that is appended. */
  readonly text: string;
  /** How long after its predecessor it occurs, at the least. */
  readonly gapMicros: number;
  readonly eventType: string;
}

export interface EventOptions {
  role?: HistoryEvent['role'];
  /** JSON text. */
  content?: string;
  gapMicros?: number;
  padded?: boolean;
  eventType?: string;
  /** Gives it the very payload of that event. */
  like?: TestEvent;
}

/** Makes a run's events from its seed, and recognizes them again in messages. */
export class EventSource {
  /** Changes what is appended. It must keep the id, and the payload's own members. */
  dress = (event: StampedEvent): StampedEvent => event;
  /** The ids that an application gave to events. */
  readonly aliases = new Map<string, string>();
  private readonly byMarker = new Map<string, string[]>();
  private readonly aggregates = new Map<string, string>();
  private readonly lookAlikes = new Set<string>();
  private readonly lastMicros = new Map<string, number>();
  private readonly counts = new Map<string | undefined, number>();

  constructor(
    private readonly seed: number,
    private readonly globalOrder: boolean,
    private readonly traced = false,
  ) {}

  create(aggregate: string, options: EventOptions = {}): TestEvent {
    const { role, gapMicros = 1000, padded, eventType = 'OrderChanged', like } = options;
    // Counted by role, since the number of probes depends on how long the relay takes to start.
    const serial = (this.counts.get(role) ?? 0) + 1;
    this.counts.set(role, serial);
    const hex = createHash('sha256')
      .update(`${this.seed}/${role ?? 'event'}/${serial}`)
      .digest('hex');
    const id = hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
    const marker = like?.marker ?? `obx${hex.slice(-16)}`;
    const content =
      options.content ??
      JSON.stringify({ serial, note: 'Zoë\'s "café" \\ 注文 🧾', lines: [{ price: 12.5 }, true] });
    const padding = padded ? `,"padding":"${randomBytes(POISON_BYTES).toString('base64url')}"` : '';
    this.byMarker.set(marker, [...(this.byMarker.get(marker) ?? []), id]);
    this.aggregates.set(id, aggregate);
    if (like) this.lookAlikes.add(id).add(like.id);
    if (like) return { ...like, id, aggregate };
    const text = `{"marker":"${marker}","content":${content}${padding}}`;
    return {
      id,
      aggregate,
      payload: canonical(marker, parse(content)),
      role,
      marker,
      text,
      gapMicros,
      eventType,
    };
  }

  /** Timestamps rise strictly within an ordering scope, so that no relay has to break a tie. */
  stamp(event: TestEvent): StampedEvent {
    const { aggregate, gapMicros } = event;
    const scope = this.globalOrder ? '' : aggregate;
    const earliest = (this.lastMicros.get(scope) ?? 0) + gapMicros;
    const micros = gapMicros < 1000 ? earliest : Math.max(earliest, Date.now() * 1000);
    this.lastMicros.set(scope, micros);
    const fraction = String(micros % 1000).padStart(3, '0');
    const occurredAt = new Date(Math.floor(micros / 1000)).toISOString().replace('Z', `${fraction}Z`);
    const { traceparent, ...fields } = fieldsOf(event);
    // A driver may refuse a field that it does not know.
    return this.dress({ ...fields, occurredAt, ...(this.traced && { traceparent }) });
  }

  aggregateOf(eventId: string): string | undefined {
    return this.aggregates.get(eventId);
  }

  /** The ids of the events whose markers are in the text. */
  mentionedIn(text: string): string[] {
    return [...new Set(markersIn(text))].flatMap((marker) => this.byMarker.get(marker) ?? []);
  }

  /** Each place where an event is named, by its id or its marker. Only their ids tell look-alikes apart. */
  mentionsIn(text: string): Mention[] {
    const byMarker = Array.from(text.matchAll(MARKERS), ({ 0: marker, index: start }) => {
      const events = this.byMarker.get(marker)?.filter((id) => !this.lookAlikes.has(id)) ?? [];
      return { start, end: start + marker.length, events };
    });
    const byId = Array.from(text.matchAll(ID_ENDINGS), ({ 0: ending, index }) => {
      const [start, end] = [index - FIRST_GROUP, index + ending.length];
      const id = text.substring(start, end).toLowerCase();
      return { start, end, events: this.aggregates.has(id) ? [id] : [] };
    });
    const byAlias = Array.from(
      this.aliases.size > 0 ? text.matchAll(LONG_WORDS) : [],
      ({ 0: word, index: start }) => ({
        start,
        end: start + word.length,
        events: [this.aliases.get(word) ?? []].flat(),
      }),
    );
    const mentions = [...byMarker, ...byId, ...byAlias].filter(({ events }) => events.length > 0);
    if (mentions.length > 0) return mentions;
    const encoded = this.mentionedIn(text).filter((id) => !this.lookAlikes.has(id));
    return encoded.length > 0 ? [{ start: 0, end: text.length, events: encoded }] : [];
  }

  /** `context` is the rest of the message as text: its key, headers or path. */
  recognize(value: string, context: string): Message[] {
    const uuids = `${context}\n${value}`.match(UUIDS) ?? [];
    const ids = new Set(uuids.map((uuid) => uuid.toLowerCase()).filter((uuid) => this.aggregates.has(uuid)));
    // An envelope may hold one payload twice.
    const payloads = [...new Map(findPayloads(value).map((found) => [found.canonical, found])).values()];
    if (payloads.length === 0) {
      const [event] = [...this.mentionedIn(value), ...ids];
      return [{ event, payload: excerpt(value, 400) }];
    }
    // The id outranks the marker, or one event's payload under another's id would pass.
    const [onlyId] = payloads.length === 1 && ids.size === 1 ? ids : [];
    return payloads.flatMap(({ marker, canonical: payload }) => {
      const owners = this.byMarker.get(marker) ?? [];
      const named = onlyId ? [onlyId] : owners.filter((id) => ids.has(id));
      if (named.length === 0) return { event: owners[0], payload, carriesId: false };
      return named.map((event): Message => ({ event, payload, carriesId: true }));
    });
  }
}

/** All that is appended with an event, but for its time. */
export function fieldsOf({
  id,
  aggregate,
  text,
  eventType,
}: TestEvent): Required<Omit<StampedEvent, 'occurredAt'>> {
  const hex = id.replaceAll('-', '');
  return {
    eventId: id,
    eventType,
    aggregateType: 'order',
    aggregateId: aggregate,
    correlationId: `correlation-${id.slice(-12)}`,
    idempotencyKey: `key-${hex}`,
    traceparent: `00-${Array.from(hex).reverse().join('')}-${hex.slice(0, 16)}-01`,
    payload: text,
  };
}
