import { InvalidHistory } from './history';
import type { Entry, HistoryEvent, Message, TransactionResult } from './history';

/** Numbers that end in `At` are positions in the history. */
export interface TransactionRecord {
  readonly events: EventRecord[];
  readonly beganAt: number;
  commitAt?: number;
  endedAt?: number;
  result?: TransactionResult;
  /** What the append or its commit threw. */
  error?: string;
}

export interface EventRecord {
  readonly event: HistoryEvent;
  readonly transaction: TransactionRecord;
  /** Where it was stored, and where a send of it failed. */
  readonly deliveredAt: number[];
  readonly refusedAt: number[];
  kept?: boolean;
  partition?: number;
}

/** A history, indexed by transaction and by event. */
export class HistoryIndex {
  readonly transactions = new Map<number, TransactionRecord>();
  readonly events = new Map<string, EventRecord>();
  /** The deliveries and deadlines before this position are void. */
  readonly recountAt: number;
  readonly deadlines: { position: number; waitedMs: number; final?: boolean }[] = [];

  constructor(readonly entries: readonly Entry[]) {
    this.recountAt = entries.findLastIndex(({ type }) => type === 'recount');
    entries.forEach((entry, position) => this.add(entry, position));
  }

  /** The messages that count, with their positions. */
  *messages(): Generator<[number, Extract<Entry, Message>]> {
    for (const [position, entry] of this.entries.entries())
      if ('payload' in entry && position > this.recountAt) yield [position, entry];
  }

  private add(entry: Entry, position: number): void {
    const record = 'event' in entry ? this.events.get(entry.event ?? '') : undefined;
    if (entry.type === 'begin') this.begin(entry.tx, entry.events, position);
    else if (entry.type === 'commit') this.open(entry.tx, position).commitAt = position;
    else if (entry.type === 'end') this.end(this.open(entry.tx, position), entry, position);
    else if (entry.type === 'kept' && record) record.kept = true;
    else if (position < this.recountAt) return;
    else if (entry.type === 'deadline') this.deadlines.push({ ...entry, position });
    else if (entry.type === 'refusal') record?.refusedAt.push(position);
    else if (entry.type === 'delivery' && record?.deliveredAt.push(position) === 1)
      record.partition = entry.partition;
  }

  private begin(tx: number, events: readonly HistoryEvent[], position: number): void {
    if (this.transactions.has(tx)) throw contradiction(position, `begins transaction ${tx} again`);
    const transaction: TransactionRecord = { events: [], beganAt: position };
    this.transactions.set(tx, transaction);
    for (const event of events) {
      const earlier = this.events.get(event.id);
      if (earlier && earlier.transaction.result !== 'rolled-back')
        throw contradiction(position, `appends event ${event.id} again`);
      // A retry does not make up for a send of what had rolled back.
      if (earlier?.deliveredAt.length || earlier?.refusedAt.length) continue;
      const record = { event, transaction, deliveredAt: [], refusedAt: [] };
      transaction.events.push(record);
      this.events.set(event.id, record);
    }
  }

  private end(
    transaction: TransactionRecord,
    { result, error }: Extract<Entry, { type: 'end' }>,
    position: number,
  ): void {
    if (result !== 'rolled-back' && transaction.commitAt === undefined)
      throw contradiction(position, `ends a transaction as ${result} with no commit before it`);
    transaction.endedAt = position;
    transaction.result = result;
    transaction.error = error;
  }

  private open(tx: number, position: number): TransactionRecord {
    const transaction = this.transactions.get(tx);
    if (!transaction || transaction.result)
      throw contradiction(position, `names transaction ${tx}, which is not open`);
    return transaction;
  }
}

function contradiction(position: number, problem: string): InvalidHistory {
  return new InvalidHistory(`Entry ${position + 1} ${problem}.`);
}

/** The entries that say what became of an event's transaction. */
export function lifeOf({ transaction }: EventRecord): (number | undefined)[] {
  return [transaction.beganAt, transaction.commitAt, transaction.endedAt];
}
