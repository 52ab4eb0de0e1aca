import type { Interceptor, Transaction } from '../../../faults/postgres/round-trip';
import { BEGINS_TRANSACTION, COMMITS, writesIn } from '../../../faults/postgres/statements';
import type { Message } from '../../../history/history';
import type { Opened, Recognizer } from '../destination/intake';
import { markersIn } from '../rig/payloads';
import type { Call } from './call';
import { placesOf } from './lesson';

/** Tells whose request each statement and each message is. */
export class Calls implements Recognizer {
  readonly byEvent = new Map<string, Call>();
  readonly byMarker = new Map<string, Call>();
  /** The one request that is under way, where statements hold nothing by which to tell requests apart. */
  current?: Call;
  private readonly owners = new WeakMap<Transaction, Call>();
  private readonly begun = new WeakSet<Transaction>();

  constructor(private readonly unrelated: readonly string[] = []) {}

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
      return call.meet(trip, tables, COMMITS.test(sql) || !this.begun.has(transaction));
    },
    after: ({ sql, bytes, transaction }, { wrote, failed }): undefined => {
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
    const { text, key, headers } = message;
    const named = [text, key, ...Object.values(headers)].flatMap((part) => this.namedIn(part));
    return [...new Set(named.length > 0 ? named : this.byId(message))].flatMap((call) => {
      if (!call.lesson) call.messages.push(message);
      return call.recognize(message);
    });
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
    const holds = ({ id, lesson }: Call): boolean =>
      id !== undefined &&
      (lesson?.kinds.flatMap(({ idPlaces }) => idPlaces) ?? [...places.keys()]).some(
        (at) => places.get(at) === id,
      );
    return [...this.byMarker.values()].filter(holds).slice(-1);
  }
}
