import { short, witness, type Anomaly } from './anomaly';
import type { Terms } from './history';
import { lifeOf, type EventRecord, type Ledger } from './ledger';

/**
 * A precedes B when A's commit was confirmed before B's transaction began: the one order on which
 * sequences, timestamps and the log all agree. Only first deliveries count, since a replay repeats
 * old events. B is compared with just its latest-arriving predecessor, which keeps this linear.
 */
export function* findOutOfOrder(ledger: Ledger, terms: Terms): Generator<Anomaly> {
  if (terms.ordering === 'none') return;
  const scopeOf = ({ event }: EventRecord): string => (terms.ordering === 'global' ? '' : event.aggregate);
  const remember = (latest: Map<string, EventRecord>, record: EventRecord): void => {
    const known = latest.get(scopeOf(record));
    if (holdsBack(record, terms) && (!known || arrival(record) > arrival(known)))
      latest.set(scopeOf(record), record);
  };
  const committed = new Map<string, EventRecord>();
  for (const entry of ledger.entries) {
    if (entry.type !== 'begin' && entry.type !== 'end') continue;
    const records = ledger.transactions.get(entry.tx)?.events ?? [];
    if (entry.type === 'end') {
      if (entry.result === 'committed') for (const record of records) remember(committed, record);
      continue;
    }
    const siblings = terms.orderWithinTransaction ? new Map<string, EventRecord>() : undefined;
    for (const record of records) {
      const scope = scopeOf(record);
      const anomaly = compare(committed.get(scope), record) ?? compare(siblings?.get(scope), record);
      if (anomaly) yield anomaly;
      if (siblings) remember(siblings, record);
    }
  }
}

function arrival(record: EventRecord): number {
  return record.firstDeliveryAt ?? Infinity;
}

/** An ordinary event that never arrived is reported as missing, and not again for each follower. */
function holdsBack({ event, deliveries }: EventRecord, terms: Terms): boolean {
  if (event.role === 'poison') return terms.poison !== 'dead-letter';
  return event.role !== 'probe' && deliveries > 0;
}

function compare(earlier: EventRecord | undefined, later: EventRecord): Anomaly | undefined {
  if (!earlier || later.deliveries === 0 || later.transaction.result === 'rolled-back') return undefined;
  const split = earlier.deliveries > 0 && earlier.partition !== later.partition;
  if (!split && arrival(earlier) < arrival(later)) return undefined;
  const [first, second] = [short(earlier.event.id), short(later.event.id)];
  const reason =
    earlier.transaction === later.transaction
      ? 'it came first in their transaction'
      : 'it committed before the other was appended';
  return {
    kind: 'out-of-order',
    expected: `event ${first} to arrive before ${second}, since ${reason}`,
    observed: split
      ? `they are in partitions ${String(earlier.partition)} and ${String(later.partition)}, which have no common order`
      : `out of order: ${second} overtook ${first}`,
    witness: witness(
      ...lifeOf(earlier),
      later.transaction.beganAt,
      later.transaction.commitAt,
      earlier.firstDeliveryAt,
      later.firstDeliveryAt,
    ),
  };
}
