import type { Finding } from '../../../../reports/model';
import type { TransactionEnd } from '../../../driver/relay-protocol';
import type { RoundTrip, Transaction } from '../../../faults/postgres/round-trip';
import { markersIn } from '../../../harness/payloads';
import { short } from '../../../history/anomaly';
import type { HistoryEvent, Message } from '../../../history/history';
import { excerpt } from '../../../support/excerpt';
import { deferred } from '../../../support/waiting';
import type { Opened } from '../destination/intake';
import type { TestEvent } from '../rig/event-source';
import { contradiction } from './echoes';
import { isSuccess, type Answer } from './http';
import {
  likeliest,
  markersOf,
  membersOf,
  placesOf,
  type Lesson,
  type MessageKind,
  type Write,
} from './lesson';

const payloadOf = (kind?: MessageKind): string =>
  `that quiet requests had (${kind?.members.join(', ') ?? ''})`;

/** One request: what the wire shows of its transactions, and the messages that it owes. */
export class Call {
  /** One for each message that it owes. Scenarios aim at the one with the event's own id. */
  readonly parts = new Map<MessageKind | undefined, HistoryEvent>();
  /** What is seen while there is no lesson yet. */
  readonly writes: Write[] = [];
  readonly messages: Opened[] = [];
  answer?: Answer;
  /** The value that `append.http.id` points at, or else the id of what it made. */
  id?: string;
  /** No other request was under way beside it. */
  wasAlone = true;
  /** The tables in which one of its statements changed a row. */
  readonly changed = new Set<string>();
  private readonly unchecked: [MessageKind, Opened][] = [];
  /** Resolves as its commit waits at the proxy. */
  readonly atCommit = deferred();
  /** Whether it had written inside a transaction by then. */
  isOpen = false;
  readonly decision = deferred<TransactionEnd>();
  /** Once it is recorded as rolled back, no commit of its goes through. */
  isVoid = false;
  private readonly tables = new Map<Transaction, Set<string>>();
  private readonly committing = new Set<Transaction>();
  readonly texts = new Map<MessageKind, string>();

  /** `turn` picks the message that gets the event's id, so that faults come to each in turn. */
  constructor(
    readonly event: TestEvent,
    readonly lesson: Lesson | undefined,
    scopeOf: (destination?: string) => string,
    turn: number,
  ) {
    const owed = lesson?.kinds.filter(({ isOwed }) => isOwed) ?? [undefined];
    const aimed = this.isMarked ? owed.filter((kind) => kind?.isMarked) : owed;
    for (const [index, kind] of owed.entries())
      this.parts.set(kind, {
        id: kind === aimed[turn % aimed.length] ? event.id : `${event.id}/${index}`,
        label: `${short(event.id)}${owed.length > 1 ? ` (message ${index + 1}, to ${kind?.destination ?? ''})` : ''}`,
        aggregate: this.isAside(kind) ? `${event.id}/${index}` : scopeOf(kind?.destination),
        payload: payloadOf(kind),
        role: event.role,
      });
  }

  /** Whether any of its messages holds the marker. */
  get isMarked(): boolean {
    return this.lesson?.kinds.some(({ isMarked, isOwed }) => isMarked && isOwed) ?? false;
  }

  /** A message with only the id, beside others with the marker. A later request's may read alike, so it need only arrive. */
  isAside(kind?: MessageKind): boolean {
    return this.isMarked && kind?.isMarked === false;
  }

  /** Those of its messages to the destination that only its id shows to be its own. */
  asidesTo({ destination }: Opened): HistoryEvent[] {
    return [...this.parts].flatMap(([kind, part]) =>
      kind?.destination === destination && this.isAside(kind) ? part : [],
    );
  }

  /** Compares the messages so far with the answer, once there is one. */
  contradictions(): Finding[] {
    const { answer, wasAlone } = this;
    if (!answer || !isSuccess(answer)) return [];
    return this.unchecked
      .splice(0)
      .flatMap(([{ echoes }, message]) => contradiction(echoes, placesOf(message), answer, wasAlone) ?? []);
  }

  get committedTables(): Set<string> {
    return new Set(
      [...this.tables].flatMap(([{ result }, tables]) => (result === 'committed' ? [...tables] : [])),
    );
  }

  /** A commit may have reached the server, and has had no reply. */
  get isInDoubt(): boolean {
    return [...this.committing].some(({ result }) => !result);
  }

  /** Hears of each round trip of its transactions, and holds the commit of its first write until that is decided. */
  async meet({ transaction }: RoundTrip, tables: string[], commits: boolean): Promise<'error' | undefined> {
    const before = this.tables.get(transaction) ?? [];
    const written = new Set([...before, ...tables]);
    this.tables.set(transaction, written);
    if (!commits) return undefined;
    if (written.has(this.lesson?.writes[0]?.table ?? '')) {
      this.isOpen ||= [...before].length > 0;
      this.atCommit.resolve();
      await this.decision.promise;
    }
    if (this.isVoid) return 'error';
    this.committing.add(transaction);
    return undefined;
  }

  /** Which of its messages this is. Of kinds that read alike, each keeps the text that it first had. */
  recognize(message: Opened): Message[] {
    const { lesson, texts } = this;
    if (!lesson) return [{ event: this.event.id, payload: payloadOf() }];
    const isAside = this.isMarked && markersOf(message).length === 0;
    const kinds = lesson.kinds.filter((kind) => this.isAside(kind) === isAside);
    const alike = likeliest(kinds, message).flatMap((index) => kinds[index] ?? []);
    const kind =
      alike.find((one) => texts.get(one) === message.text) ??
      alike.find((one) => !texts.has(one)) ??
      alike[0];
    const part = this.parts.get(kind);
    if (!kind || !part) return [];
    if (!texts.has(kind)) texts.set(kind, message.text);
    const members = new Set(membersOf(message, () => true));
    // In a batch, the members stand wherever its place there puts them.
    const isBatch =
      markersIn(message.text).some((one) => one !== this.event.marker) || /^\s*\[/.test(message.text);
    if (isBatch || this.isAside(kind)) return [{ event: part.id, payload: part.payload }];
    this.unchecked.push([kind, message]);
    const lack = kind.members.find((one) => !members.has(one));
    return [
      {
        event: part.id,
        payload: lack === undefined ? part.payload : `without ${lack}: ${excerpt(message.text, 400)}`,
      },
    ];
  }
}
