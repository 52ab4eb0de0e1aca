import { excerpt } from '../support/excerpt';
import { short, witness, type Anomaly } from './anomaly';
import type { Terms } from './history';
import { lifeOf, type HistoryIndex } from './history-index';
import { obligation } from './owed';

/** A history cannot tell a lost event from a slow one, so this never says "lost". */
export function* findMissing(index: HistoryIndex, terms: Terms): Generator<Anomaly> {
  const { deadline } = index;
  if (!deadline) return;
  const isOwed = obligation(terms);
  for (const entry of index.entries.slice(0, deadline.position)) {
    if (entry.type !== 'end' || entry.result !== 'committed') continue;
    for (const record of index.transactions.get(entry.tx)?.events ?? []) {
      const { event, firstDeliveryAt, lastRefusalAt } = record;
      if (!isOwed(event) || (firstDeliveryAt ?? Infinity) < deadline.position) continue;
      let detail = 'no send of it was seen';
      const refusal = index.entries[lastRefusalAt ?? -1];
      if (refusal?.type === 'refusal')
        detail = `its last send had failed${(refusal.from ?? 0) < 0 ? ", and was its writer's own" : ''}`;
      if (firstDeliveryAt !== undefined) detail = 'it arrived later';
      if (entry.error !== undefined) detail += `; after its commit, ${excerpt(entry.error)}`;
      yield {
        kind: 'missing',
        ...(entry.writerKilled && { hardening: true }),
        expected: `committed event ${short(event.id)} to be delivered`,
        observed: `not delivered by the deadline of ${deadline.waitedMs} ms; ${detail}`,
        witness: witness(...lifeOf(record), lastRefusalAt, deadline.position, firstDeliveryAt),
      };
    }
  }
}
