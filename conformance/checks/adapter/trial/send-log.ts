import type { StoredMessage } from '../../../brokers/broker';
import type { Scope } from '../../../harness/scope';
import type { Message } from '../../../history/history';
import { valueChange } from './compare';
import { describeBytes, markersIn, type TestMessage } from './messages';

export type Outcome = 'resolved' | 'rejected' | 'pending';

/** One send, which a check may look at while it is open. */
export interface LoggedSend {
  readonly id: string;
  readonly aggregate: string;
  /** As the adapter got it, which is only what its seam carries. */
  readonly message: TestMessage;
  outcome: Outcome;
  error?: string;
  /** How often a request of it may have timed out with no fault in force. */
  timeOuts: number;
  /** As of the latest reading. */
  copies: StoredMessage[];
}

type Reading = readonly (readonly [topic: string, records: readonly StoredMessage[]])[];
type Match = readonly [StoredMessage, LoggedSend | undefined];

/** Tells the evidence log of sends, each as a transaction of one event, and of what the destinations hold. */
export class SendLog {
  readonly sends: LoggedSend[] = [];
  /** Set where a topic grows, so that each key may go on in one other partition. */
  keysMayMove = false;
  private readonly byMarker = new Map<string, LoggedSend[]>();
  private matches: Match[] = [];

  constructor(private readonly scope: Scope) {
    Object.assign(scope.log.terms, { role: 'adapter', ordering: 'aggregate' });
  }

  /** The resolved sends of which the latest reading has no copy. */
  get missing(): LoggedSend[] {
    return this.sends.filter(({ outcome, copies }) => outcome === 'resolved' && copies.length === 0);
  }

  /** Returns the send, and a function that ends it. */
  begin(message: TestMessage): [LoggedSend, (error: string | undefined, timeOuts: number) => void] {
    const { log } = this.scope;
    const { marker, label, topic, key, value } = message;
    const [id, twins] = [String(this.sends.length), this.byMarker.get(marker) ?? []];
    // Only a key gives an order, and the copies of identical messages cannot be told apart.
    const aggregate = key?.length && twins.length === 0 ? `${topic} ${Buffer.from(key).toString('hex')}` : id;
    const send: LoggedSend = { id, aggregate, message, outcome: 'pending', timeOuts: 0, copies: [] };
    this.sends.push(send);
    this.byMarker.set(marker, [...twins, send]);
    const since = log.position;
    const tx = log.begin([{ id, label, aggregate, payload: describeBytes(value) }]);
    log.commit(tx);
    const end = (error: string | undefined, timeOuts: number): void => {
      Object.assign(send, { error, timeOuts, outcome: error === undefined ? 'resolved' : 'rejected' });
      if (timeOuts > 0) log.stall(`${label} was slow enough to time out`, since, timeOuts);
      log.end(tx, error === undefined ? 'committed' : 'unknown');
    };
    return [send, end];
  }

  /** Gives each record to the send that it is a copy of. */
  match(reading: Reading): void {
    for (const send of this.sends) send.copies = [];
    const take = (record: StoredMessage, send?: LoggedSend): Match => {
      send?.copies.push(record);
      return [record, send];
    };
    this.matches = reading.flatMap(([topic, records]) => {
      const isHere = ({ message }: LoggedSend): boolean => message.topic === topic;
      const marked = records.map((record) => take(record, this.sourceOf(record, isHere)));
      // A value with no marker is an empty one, or else one that was changed beyond recognition.
      const unmarked = (): LoggedSend | undefined =>
        this.missing.find(isHere) ?? this.sends.find((send) => isHere(send) && !send.message.value.length);
      return marked.map(([record, send]) =>
        markersIn(record.value).size > 0 ? ([record, send] as const) : take(record, unmarked()),
      );
    });
  }

  /** Puts the latest reading in the log. */
  recount(): void {
    this.scope.log.holds((this.keysMayMove ? joinMoves(this.matches) : this.matches).map(messageOf));
  }

  /** Of identical messages each resolved one gets a copy, and the rest go to the one with most cause to be repeated. */
  private sourceOf({ value }: StoredMessage, isHere: (send: LoggedSend) => boolean): LoggedSend | undefined {
    const named = [...markersIn(value)].flatMap((marker) => this.byMarker.get(marker) ?? []).filter(isHere);
    return (
      named.find(({ outcome, copies }) => outcome === 'resolved' && copies.length === 0) ??
      named.find(({ outcome }) => outcome !== 'resolved') ??
      named.sort((a, b) => b.timeOuts - a.timeOuts)[0]
    );
  }
}

function messageOf([{ value, partition }, send]: Match): Message {
  const sent = send?.message.value;
  const payload = (sent && valueChange(sent, value)) ?? describeBytes(value);
  return { event: send?.id, payload, partition };
}

/** Reads each key's first partition as the beginning of its second, so that only a further move breaks its order. */
function joinMoves(matches: readonly Match[]): Match[] {
  const inOrderSent = matches.toSorted(([, a], [, b]) => Number(a?.id ?? 0) - Number(b?.id ?? 0));
  const routes = new Map<string | undefined, Set<number | undefined>>();
  for (const [{ partition }, send] of inOrderSent)
    routes.set(send?.aggregate, (routes.get(send?.aggregate) ?? new Set<number>()).add(partition));
  const [before, after]: [Match[], Match[]] = [[], []];
  for (const [record, send] of matches) {
    const [first, second = first] = routes.get(send?.aggregate) ?? [];
    if (record.partition === first) before.push([{ ...record, partition: second }, send]);
    else after.push([record, send]);
  }
  return [...before, ...after];
}
