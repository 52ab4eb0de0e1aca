import { crowding, runningMs, stalls } from '../support/running-time';
import type { Entry, HistoryEvent, Message, Reach, Step, Terms, TransactionResult } from './history';
import { obligation } from './owed';

/** Beyond this, a subject that sends without pause would use up the suite's memory. */
const SPARE_MESSAGES = 200_000;
/** No lease or time-out that the manual allows runs out in a shorter one. */
const LEAST_STALL_MS = 400;
const [LEAST_LEASE_MS, CROWDED] = [1_000, 4];

/** What one subject was given, what it delivered, and what struck it, in order. Nothing is ever taken out. */
export class EvidenceLog {
  readonly entries: Entry[] = [];
  /** Set before the first event. */
  readonly terms: Terms = {
    ordering: 'none',
    orderWithinTransaction: false,
    poison: 'blocks-all',
    duplicateBudget: true,
  };
  /** Committed events that are owed and have not arrived. */
  readonly outstanding = new Set<string>();
  /** When an event last arrived for the first time. One that is not owed may be ahead of those that are. */
  progressedAt = -Infinity;
  /** How long a busy machine's servers have kept the subject waiting, in all. */
  delayedMs = 0;
  unrecognized = 0;
  flooded = false;
  /** Is called ahead of each entry, for what has happened meanwhile and has not told the log. */
  catchUp?: () => void;
  private readonly deliveries = new Map<string, number>();
  private readonly firstSeenAt = new Map<string, number>();
  private readonly owed = new Set<string>();
  private readonly open = new Map<number, readonly HistoryEvent[]>();
  private readonly uncommitted = new Set<string>();
  private readonly isOwed = obligation(this.terms);
  private stallsSeen = (runningMs(), stalls.length);
  private lastTx = 0;
  private allowance = SPARE_MESSAGES;

  /** `isPatient` until a check's last attempt: what recurs in every one is not the machine's doing. */
  constructor(
    readonly startedAt = performance.now(),
    private readonly isPatient = false,
  ) {}

  /** Where the next entry goes. */
  get position(): number {
    runningMs();
    const fresh = stalls.slice(this.stallsSeen);
    this.stallsSeen = stalls.length;
    for (const ms of fresh) if (ms >= LEAST_STALL_MS) this.stall(`the suite stood still for ${ms} ms`);
    this.catchUp?.();
    return this.entries.length;
  }

  record(step: Step): void {
    this.entries[this.position] = { at: Math.round(performance.now() - this.startedAt), ...step };
  }

  /** A fault accounts for one more delivery of each event that it can touch, unless it says otherwise. */
  fault(lane: string, text: string, reach: Reach = {}): void {
    this.record({ type: 'fault', lane, text, ...reach, repeats: reach.repeats ?? 1 });
  }

  /** For a fault that lasts. The returned function records its end, and what it accounts for. */
  lasting(lane: string, text: string): (ending: string, repeats?: number) => void {
    const since = this.position;
    this.fault(lane, text);
    return (ending, repeats) => this.fault(lane, ending, { repeats, since });
  }

  /** The machine may have made a claim or a time-out run out, from the position `since` on. */
  stall(text: string, since?: number, repeats = 1): void {
    this.record({ type: 'stall', text, since, repeats, ofOneSend: true });
  }

  /** A stall that nothing shows, and that counts until the check's last attempt. */
  suspect(text: string): void {
    if (this.isPatient) this.stall(text);
  }

  /** A server's slow answer, just now. On an idle machine that is the doing of the subject's own request. */
  delay(server: string, ms: number): void {
    if (ms < LEAST_STALL_MS || crowding() === 1) return;
    this.delayedMs += ms;
    const from = performance.now() - this.startedAt - ms;
    this.stall(
      `${server} took ${ms} ms to answer, on a busy machine`,
      this.entries.findLastIndex(({ at }) => at < from) + 1,
    );
  }

  stalledSince(position: number): boolean {
    return this.entries.slice(position, this.position).some(({ type }) => type === 'stall');
  }

  /** Whether a stall since then excuses what the subject did. A flaw recurs, so it stands in the last attempt. */
  excuses(position: number): boolean {
    return this.isPatient && this.stalledSince(position);
  }

  begin(appended: readonly HistoryEvent[]): number {
    const tx = ++this.lastTx;
    const events = appended.map(({ id, label, aggregate, sequence, payload, role }) => ({
      id,
      label,
      aggregate,
      sequence,
      payload,
      role,
    }));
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
  end(tx: number, result: TransactionResult, failure?: { error: string }): void {
    if (!this.open.has(tx)) return;
    this.record({ type: 'end', tx, result, ...failure });
    for (const event of result === 'committed' ? (this.open.get(tx) ?? []) : []) {
      if (!this.isOwed(event)) continue;
      this.owed.add(event.id);
      if (!this.deliveries.has(event.id)) this.outstanding.add(event.id);
    }
    this.open.delete(tx);
  }

  message(type: 'delivery' | 'refusal', message: Message): void {
    this.flooded ||= --this.allowance < 0;
    if (this.flooded) return;
    const gapMs = runningMs() - (this.firstSeenAt.get(message.event ?? '') ?? Infinity);
    if (!this.terms.role && gapMs >= LEAST_LEASE_MS && crowding() >= CROWDED)
      this.suspect('a claim may have run out while the subject waited for a core');
    this.record({ type, ...message });
    if (message.event === undefined) this.unrecognized += 1;
    else if (type === 'delivery') {
      if (gapMs < 0) this.firstSeenAt.set(message.event, (this.progressedAt = runningMs()));
      this.deliveries.set(message.event, (this.deliveries.get(message.event) ?? 0) + 1);
      this.outstanding.delete(message.event);
    }
  }

  /** For a destination that is read whole, and from which a message can vanish: all that it holds now, in order. */
  holds(messages: readonly Message[]): void {
    this.record({ type: 'recount' });
    this.allowance += [...this.deliveries.values()].reduce((sum, count) => sum + count, 0);
    this.deliveries.clear();
    for (const id of this.owed) this.outstanding.add(id);
    for (const message of messages) this.message('delivery', message);
  }

  /** The subject shows that it still holds the event, as a row that awaits its turn or as a dead letter. */
  kept(eventId: string): void {
    if (this.outstanding.delete(eventId)) this.record({ type: 'kept', event: eventId });
  }

  /** The suite has waited for all that is owed, as long as the subject may take. */
  deadline(waitedMs: number, final?: true): void {
    if (!this.flooded) this.record({ type: 'deadline', waitedMs, final });
  }

  deliveriesOf({ id }: { id: string }): number {
    return this.deliveries.get(id) ?? 0;
  }
}
