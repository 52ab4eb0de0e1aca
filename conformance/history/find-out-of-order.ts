import { nameOf, witness, type Anomaly } from './anomaly';
import type { Terms } from './history';
import { lifeOf, type EventRecord, type HistoryIndex } from './history-index';
import { FIXES } from './remedies';

const TOPIC_ORDER = "each aggregate's effects in the topic's order";

/** The two of a scope's predecessors that an event must be compared with, which keeps the search linear. */
interface Predecessors {
  /** The last to arrive. */
  latest: EventRecord;
  /** One in another partition than the latest. */
  elsewhere?: EventRecord;
}

/**
 * A precedes B when A's commit was confirmed before B's transaction began: the one order on which
 * sequences, timestamps and the log all agree. Only first deliveries count, since a replay repeats
 * old events.
 */
export function* findOutOfOrder(index: HistoryIndex, terms: Terms): Generator<Anomaly> {
  if (terms.ordering === 'none') return;
  const scopeOf = ({ event }: EventRecord): string => (terms.ordering === 'global' ? '' : event.aggregate);
  const remember = (scopes: Map<string, Predecessors>, record: EventRecord): void => {
    if (!holdsBack(record, terms)) return;
    const known = scopes.get(scopeOf(record));
    if (known) include(known, record);
    else scopes.set(scopeOf(record), { latest: record });
  };
  const against = (
    scopes: Map<string, Predecessors> | undefined,
    record: EventRecord,
  ): Anomaly | undefined => {
    const known = scopes?.get(scopeOf(record));
    return compare(known?.latest, record, terms) ?? compare(known?.elsewhere, record, terms);
  };
  const committed = new Map<string, Predecessors>();
  if (terms.ordering === 'sequence') {
    const rank = ({ event }: EventRecord): number => event.sequence ?? 0;
    for (const record of [...index.events.values()].sort((a, b) => rank(a) - rank(b))) {
      const anomaly = against(committed, record);
      if (anomaly) yield { ...anomaly, expected: "each aggregate's effects in the order of {{sequence}}" };
      remember(committed, record);
    }
    return;
  }
  for (const entry of index.entries) {
    if (entry.type !== 'begin' && entry.type !== 'end') continue;
    const records = index.transactions.get(entry.tx)?.events ?? [];
    if (entry.type === 'end') {
      if (entry.result === 'committed') for (const record of records) remember(committed, record);
      continue;
    }
    const siblings = terms.orderWithinTransaction ? new Map<string, Predecessors>() : undefined;
    for (const record of records) {
      const anomaly = against(committed, record) ?? against(siblings, record);
      if (anomaly) yield terms.role === 'consumer' ? { ...anomaly, expected: TOPIC_ORDER } : anomaly;
      if (siblings) remember(siblings, record);
    }
  }
}

function include(known: Predecessors, record: EventRecord): void {
  const { latest } = known;
  const arrivedLater = arrival(record) > arrival(latest);
  if (record.partition !== latest.partition) known.elsewhere = arrivedLater ? latest : record;
  if (arrivedLater) known.latest = record;
}

function arrival(record: EventRecord): number {
  return record.deliveredAt[0] ?? Infinity;
}

/** An ordinary event that never arrived is reported as missing, and not again for each follower. */
function holdsBack({ event, deliveredAt }: EventRecord, terms: Terms): boolean {
  if (event.role === 'poison') return terms.poison !== 'dead-letter';
  return event.role !== 'probe' && deliveredAt.length > 0;
}

function compare(earlier: EventRecord | undefined, later: EventRecord, { role }: Terms): Anomaly | undefined {
  if (!earlier || later.deliveredAt.length === 0 || later.transaction.result === 'rolled-back')
    return undefined;
  const split = earlier.deliveredAt.length > 0 && earlier.partition !== later.partition;
  if (!split && arrival(earlier) < arrival(later)) return undefined;
  const [first, second] = [nameOf(earlier.event), nameOf(later.event)];
  const reason =
    earlier.transaction === later.transaction
      ? 'it came first in their transaction'
      : role === 'adapter'
        ? 'it resolved before the other was sent'
        : 'it committed before the other was appended';
  return {
    kind: 'out-of-order',
    harm: 'reordered',
    expected: `event ${first} to arrive before ${second}, since ${reason}`,
    observed: split
      ? `they are in partitions ${String(earlier.partition)} and ${String(later.partition)}, which have no common order`
      : `out of order: ${second} overtook ${first}`,
    fix: role || split ? undefined : FIXES.order,
    witness: witness(
      ...lifeOf(earlier),
      later.transaction.beganAt,
      later.transaction.commitAt,
      earlier.deliveredAt[0],
      later.deliveredAt[0],
    ),
  };
}
