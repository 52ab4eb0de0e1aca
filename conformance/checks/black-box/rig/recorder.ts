import type { Entry, HistoryEvent, Message, Step, Terms, TransactionResult } from '../../../history/history';
import { obligation } from '../../../history/owed';

/** Beyond this, a relay that sends without pause would use up the suite's memory. */
const SPARE_MESSAGES = 200_000;

/** Writes the history, and keeps just enough count to know when to stop waiting. */
export class Recorder {
  readonly entries: Entry[] = [];
  /** Committed events that are owed and have not arrived. */
  readonly outstanding = new Set<string>();
  unrecognized = 0;
  flooded = false;
  private readonly deliveries = new Map<string, number>();
  private readonly open = new Map<number, readonly HistoryEvent[]>();
  private readonly isOwed: (event: HistoryEvent) => boolean;
  private readonly startedAt = performance.now();
  private lastTx = 0;
  private allowance = SPARE_MESSAGES;

  constructor(terms: Terms) {
    this.isOwed = obligation(terms);
  }

  record(step: Step): void {
    this.entries.push({ at: Math.round(performance.now() - this.startedAt), ...step });
  }

  fault(lane: string, text: string): void {
    this.record({ type: 'fault', lane, text });
  }

  begin(appended: readonly HistoryEvent[]): number {
    const tx = ++this.lastTx;
    const events = appended.map(({ id, aggregate, payload, role }) => ({ id, aggregate, payload, role }));
    this.open.set(tx, events);
    this.allowance += 5 * events.length;
    this.record({ type: 'begin', tx, events });
    return tx;
  }

  end(tx: number, result: TransactionResult): void {
    this.record({ type: 'end', tx, result });
    for (const event of result === 'committed' ? (this.open.get(tx) ?? []) : [])
      if (this.isOwed(event) && !this.deliveries.has(event.id)) this.outstanding.add(event.id);
    this.open.delete(tx);
  }

  message(type: 'delivery' | 'refusal', message: Message): void {
    this.flooded ||= --this.allowance < 0;
    if (this.flooded) return;
    this.record({ type, ...message });
    if (message.event === undefined) this.unrecognized += 1;
    else if (type === 'delivery') {
      this.deliveries.set(message.event, (this.deliveries.get(message.event) ?? 0) + 1);
      this.outstanding.delete(message.event);
    }
  }

  deliveriesOf({ id }: { id: string }): number {
    return this.deliveries.get(id) ?? 0;
  }
}
