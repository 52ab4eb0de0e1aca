import { excerpt } from '../support/excerpt';
import { short, witness, type Anomaly } from './anomaly';
import { lifeOf, type HistoryIndex } from './history-index';

/** Sends that should never have been made. One that the destination refused counts too. */
export function* findUnexpected(index: HistoryIndex): Generator<Anomaly> {
  for (const record of index.events.values()) {
    const { event, transaction, firstSendAt, firstDeliveryAt } = record;
    if (firstSendAt === undefined) continue;
    if (transaction.result === 'rolled-back') {
      yield {
        kind: 'rolled-back',
        expected: `event ${short(event.id)} never to be sent`,
        observed: `${firstDeliveryAt === undefined ? 'sent' : 'delivered'} though rolled back`,
        witness: witness(...lifeOf(record), firstDeliveryAt ?? firstSendAt),
      };
    } else if (firstSendAt < (transaction.commitAt ?? Infinity)) {
      yield {
        kind: 'uncommitted',
        expected: `event ${short(event.id)} to wait for its transaction`,
        observed: 'sent before the commit was asked for',
        witness: witness(...lifeOf(record), firstSendAt),
      };
    }
  }
  for (const [position, entry] of index.entries.entries()) {
    if (entry.type !== 'delivery' && entry.type !== 'refusal') continue;
    if (entry.event !== undefined && index.events.has(entry.event)) continue;
    yield {
      kind: 'invented',
      expected: 'only events that were appended',
      observed: `a message that matches no appended event: ${excerpt(entry.payload)}`,
      witness: [position],
    };
  }
}
