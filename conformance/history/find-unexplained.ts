import { short, witness, type Anomaly } from './anomaly';
import type { Terms } from './history';
import type { HistoryIndex } from './history-index';

/**
 * Duplicates beyond the budget. A fault accounts for its `repeats` of each event that it can have touched: one that
 * began before the first delivery after the fault, and was last delivered after the fault began. A fault of one
 * send touches only events that began before it ended.
 */
export function* findUnexplained({ entries, events }: HistoryIndex, terms: Terms): Generator<Anomaly> {
  if (!terms.duplicateBudget) return;
  // By position: the repeats of the faults begun so far, and of those that are over.
  const begun = new Float64Array(entries.length);
  const over = new Float64Array(entries.length);
  let inWake = 0;
  for (const [position, entry] of entries.entries()) {
    if (entry.type === 'fault' && entry.repeats) {
      const since = Math.min(entry.since ?? position, position);
      begun[since] = (begun[since] ?? 0) + entry.repeats;
      if (entry.ofOneSend) over[position] = entry.repeats;
      else inWake += entry.repeats;
    } else if (entry.type === 'delivery') [over[position], inWake] = [inWake, 0];
  }
  for (const sums of [begun, over])
    for (let position = 1; position < sums.length; position++)
      sums[position] = (sums[position] ?? 0) + (sums[position - 1] ?? 0);

  for (const { event, transaction, deliveries, firstDeliveryAt, lastDeliveryAt = 0 } of events.values()) {
    const excused = (begun[lastDeliveryAt] ?? 0) - (over[transaction.beganAt] ?? 0);
    if (deliveries <= 1 + Math.max(0, excused) || event.role === 'probe') continue;
    yield {
      kind: 'unexplained-duplicate',
      hardening: true,
      expected: `event ${short(event.id)} to arrive ${
        excused > 0
          ? `at most ${1 + excused} times, for the faults that touched it`
          : 'once, as no fault touched it'
      }`,
      observed: `duplicated: it arrived ${deliveries} times`,
      witness: witness(transaction.beganAt, transaction.commitAt, firstDeliveryAt, lastDeliveryAt),
    };
  }
}
