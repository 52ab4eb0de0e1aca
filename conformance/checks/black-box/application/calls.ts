import type { Interceptor, RoundTrip, Transaction } from '../../../faults/postgres/round-trip';
import { BEGINS_TRANSACTION, COMMITS, writesIn } from '../../../faults/postgres/statements';
import { markersIn } from '../../../harness/payloads';
import type { Scope } from '../../../harness/scope';
import type { Message } from '../../../history/history';
import type { Opened, Recognizer } from '../destination/intake';
import type { Call } from './call';
import { markersOf, placesOf } from './lesson';

/** Tells whose request each statement and each message is. */
export class Calls implements Recognizer {
  readonly byEvent = new Map<string, Call>();
  readonly byMarker = new Map<string, Call>();
  /** The one request that is under way, where statements hold nothing by which to tell requests apart. */
  current?: Call;
  private readonly owners = new WeakMap<Transaction, Call>();
  private readonly begun = new WeakSet<Transaction>();

  private readonly writing = new WeakMap<RoundTrip, Call>();
  private hasObjected = false;

  constructor(
    private readonly scope: Scope,
    private readonly unrelated: readonly string[] = [],
  ) {}

  /** For the database connections of each process that serves requests. */
  readonly interceptor: Interceptor = {
    before: (trip) => {
      const { sql, bytes, transaction } = trip;
      if (BEGINS_TRANSACTION.test(sql)) this.begun.add(transaction);
      const writes = writesIn(sql).map(({ text }) => text);
      const learned = (call?: Call) => call?.lesson?.writes.filter(({ text }) => writes.includes(text)) ?? [];
      const call =
        this.owners.get(transaction) ??
        this.namedIn(writes.length > 0 ? bytes.toString('latin1') : '').find(
          (one) => learned(one).length > 0,
        ) ??
        (learned(this.current).some(({ marked }) => !marked) ? this.current : undefined);
      if (!call) return undefined;
      this.owners.set(transaction, call);
      const tables = learned(call).map(({ table }) => table);
      this.writing.set(trip, call);
      return call.meet(trip, tables, COMMITS.test(sql) || !this.begun.has(transaction));
    },
    after: (trip, { wrote, failed }): undefined => {
      const { sql, bytes, transaction } = trip;
      const writer = wrote ? this.writing.get(trip) : undefined;
      if (writer) for (const { table, isCall } of writesIn(sql)) if (!isCall) writer.changed.add(table);
      // Behind a request that was still unanswered, only now is it known which transaction began.
      if (BEGINS_TRANSACTION.test(sql)) this.begun.add(transaction);
      const call = this.current;
      // Once it is being sent, or has been answered after a write, the rest is the relay's work.
      if (!call || call.lesson || failed || (call.writes.length > 0 && (call.answer ?? call.messages[0])))
        return;
      const marked = this.namedIn(bytes.toString('latin1')).includes(call);
      for (const write of writesIn(sql)) {
        const isUnrelated = this.unrelated.includes(write.table.replace(/^.*\.|"/g, ''));
        if (!isUnrelated && (write.isCall ? marked : wrote)) call.writes.push({ ...write, marked });
      }
    },
  };

  /** A message that belongs to no request is the application's own affair. */
  recognize(message: Opened): Message[] {
    const named = markersOf(message).flatMap((marker) => this.byMarker.get(marker) ?? []);
    return [...new Set(named.length > 0 ? named : this.byId(message))].flatMap((call) => {
      if (!call.lesson) call.messages.push(message);
      const messages = call.recognize(message);
      this.compare(call);
      return messages;
    });
  }

  /** For when a request has been answered, or has had a message. */
  compare(call: Call): void {
    const [finding] = call.contradictions();
    if (finding && !this.hasObjected) this.scope.object(finding);
    this.hasObjected ||= !!finding;
  }

  partsTo(eventId: string, destination: string): string[] {
    const parts = [...(this.byEvent.get(eventId)?.parts ?? [])];
    return parts.flatMap(([kind, { id }]) => (!kind || kind.destination === destination ? id : []));
  }

  private namedIn(text: string): Call[] {
    return markersIn(text).flatMap((marker) => this.byMarker.get(marker) ?? []);
  }

  /** A small number stands in many places, so only those count where quiet requests had their id. */
  private byId(message: Opened): Call[] {
    const places = placesOf(message);
    const awaits = (call: Call): boolean =>
      call.asidesTo(message).some((part) => this.scope.log.deliveriesOf(part) === 0);
    const holds = ({ id, lesson }: Call): boolean =>
      id !== undefined &&
      (lesson?.kinds.flatMap(({ idPlaces }) => idPlaces) ?? [...places.keys()]).some(
        (at) => places.get(at) === id,
      );
    return [...this.byMarker.values()]
      .filter((call) => holds(call) && (!call.isMarked || awaits(call)))
      .slice(-1);
  }
}
