import { short, witness, type Anomaly } from './anomaly';
import type { Terms } from './history';
import type { HistoryIndex } from './history-index';

export function* findDuplicated(
  { entries, events }: HistoryIndex,
  { maxDeliveries }: Terms,
): Generator<Anomaly> {
  if (maxDeliveries === undefined) return;
  const seen = new Map<string, number[]>();
  for (const [position, entry] of entries.entries()) {
    if (entry.type !== 'delivery' || entry.event === undefined) continue;
    const record = events.get(entry.event);
    if (!record || record.deliveries <= maxDeliveries || record.event.role === 'probe') continue;
    const positions = seen.get(entry.event) ?? [];
    seen.set(entry.event, positions);
    if (positions.push(position) !== maxDeliveries + 1) continue;
    yield {
      kind: 'duplicated',
      expected: `event ${short(entry.event)} to arrive ${maxDeliveries === 1 ? 'once' : `at most ${maxDeliveries} times`}`,
      observed: `duplicated: it arrived ${record.deliveries} times`,
      witness: witness(record.transaction.beganAt, record.transaction.commitAt, ...positions),
    };
  }
}
