import { InvalidHistory, type Entry, type HistoryEvent, type TransactionResult } from './history';

/** Numbers that end in `At` are positions in the history. */
export interface TransactionRecord {
  readonly events: EventRecord[];
  readonly beganAt: number;
  commitAt?: number;
  endedAt?: number;
  result?: TransactionResult;
  /** What the append or its commit threw. */
  error?: string;
  writerKilled?: boolean;
}

export interface EventRecord {
  readonly event: HistoryEvent;
  readonly transaction: TransactionRecord;
  deliveries: number;
  firstDeliveryAt?: number;
  lastDeliveryAt?: number;
  firstSendAt?: number;
  lastRefusalAt?: number;
  partition?: number;
}

/** A history, indexed by transaction and by event. */
export class HistoryIndex {
  readonly transactions = new Map<number, TransactionRecord>();
  readonly events = new Map<string, EventRecord>();
  /** The last one counts. */
  deadline?: { position: number; waitedMs: number };

  constructor(readonly entries: readonly Entry[]) {
    entries.forEach((entry, position) => this.add(entry, position));
  }

  private add(entry: Entry, position: number): void {
    if (entry.type === 'begin') this.begin(entry.tx, entry.events, position);
    else if (entry.type === 'commit') this.open(entry.tx, position).commitAt = position;
    else if (entry.type === 'end') this.end(this.open(entry.tx, position), entry, position);
    else if (entry.type === 'deadline') this.deadline = { position, waitedMs: entry.waitedMs };
    else if (entry.type !== 'fault' && entry.event !== undefined) {
      const record = this.events.get(entry.event);
      if (!record) return;
      record.firstSendAt ??= position;
      record[entry.type === 'refusal' ? 'lastRefusalAt' : 'lastDeliveryAt'] = position;
      if (entry.type === 'delivery' && ++record.deliveries === 1) {
        record.firstDeliveryAt = position;
        record.partition = entry.partition;
      }
    }
  }

  private begin(tx: number, events: readonly HistoryEvent[], position: number): void {
    if (this.transactions.has(tx)) throw contradiction(position, `begins transaction ${tx} again`);
    const transaction: TransactionRecord = { events: [], beganAt: position };
    this.transactions.set(tx, transaction);
    for (const event of events) {
      if (this.events.has(event.id)) throw contradiction(position, `appends event ${event.id} again`);
      const record = { event, transaction, deliveries: 0 };
      transaction.events.push(record);
      this.events.set(event.id, record);
    }
  }

  private end(
    transaction: TransactionRecord,
    { result, error, writerKilled }: Extract<Entry, { type: 'end' }>,
    position: number,
  ): void {
    if (result !== 'rolled-back' && transaction.commitAt === undefined)
      throw contradiction(position, `ends a transaction as ${result} with no commit before it`);
    transaction.endedAt = position;
    transaction.result = result;
    if (error !== undefined) Object.assign(transaction, { error, writerKilled });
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
