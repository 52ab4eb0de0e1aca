import type { Entry, HistoryEvent, Message, Step, Terms, TransactionResult } from '../../../history/history';
import { obligation } from '../../../history/owed';

/** Beyond this, a relay that sends without pause would use up the suite's memory. */
const SPARE_MESSAGES = 200_000;
const STALL_MS = 600;

type Reach = Omit<Extract<Step, { type: 'fault' }>, 'type' | 'lane' | 'text'>;

/** Writes the history, and keeps just enough count to know when to stop waiting. */
export class Recorder {
  readonly entries: Entry[] = [];
  /** Committed events that are owed and have not arrived. */
  readonly outstanding = new Set<string>();
  /** When the latest of them arrived. */
  progressedAt = -Infinity;
  unrecognized = 0;
  flooded = false;
  /** The suite has been kept from running often enough to suppose that the relay was too. */
  starved = false;
  private readonly deliveries = new Map<string, number>();
  private readonly open = new Map<number, readonly HistoryEvent[]>();
  private readonly uncommitted = new Set<string>();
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

  /** A fault accounts for one more delivery of each event that it can touch, unless it says otherwise. */
  fault(lane: string, text: string, { repeats = 1, ...reach }: Reach = {}): void {
    this.record({ type: 'fault', lane, text, repeats, ...reach });
  }

  /** For a fault that lasts. The returned function records its end, and what it accounts for. */
  lasting(lane: string, text: string): (ending: string, repeats?: number) => void {
    const since = this.entries.length;
    this.fault(lane, text);
    return (ending, repeats) => this.fault(lane, ending, { repeats, since });
  }

  /** While the suite stands still, so do its proxies, and a claim may run out. Returns a function that stops noting. */
  noteStalls(): () => void {
    let [last, since] = [performance.now(), 0];
    const timer = setInterval(() => {
      const stalledMs = Math.round(performance.now() - last);
      this.starved ||= stalledMs > STALL_MS / 2;
      if (stalledMs > STALL_MS) this.fault('suite', `stood still for ${stalledMs} ms`, { since });
      [last, since] = [performance.now(), this.entries.length];
    }, STALL_MS / 4).unref();
    return () => clearInterval(timer);
  }

  begin(appended: readonly HistoryEvent[]): number {
    const tx = ++this.lastTx;
    const events = appended.map(({ id, aggregate, payload, role }) => ({ id, aggregate, payload, role }));
    this.open.set(tx, events);
    for (const { id } of events) this.uncommitted.add(id);
    this.allowance += 5 * events.length;
    this.record({ type: 'begin', tx, events });
    return tx;
  }

  commit(tx: number): void {
    this.record({ type: 'commit', tx });
    for (const { id } of this.open.get(tx) ?? []) this.uncommitted.delete(id);
  }

  /** Whether the event's commit has not been asked for. */
  isUncommitted(eventId: string): boolean {
    return this.uncommitted.has(eventId);
  }

  /** Only the first end of a transaction counts. */
  end(tx: number, result: TransactionResult, failure?: { error: string; writerKilled?: boolean }): void {
    if (!this.open.has(tx)) return;
    this.record({ type: 'end', tx, result, ...failure });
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
      if (this.outstanding.delete(message.event)) this.progressedAt = performance.now();
    }
  }

  deliveriesOf({ id }: { id: string }): number {
    return this.deliveries.get(id) ?? 0;
  }
}
