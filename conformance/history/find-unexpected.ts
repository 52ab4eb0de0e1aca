import { excerpt } from '../support/excerpt';
import { nameOf, witness, type Anomaly } from './anomaly';
import type { Terms } from './history';
import { lifeOf, type HistoryIndex } from './history-index';
import { FIXES } from './remedies';

const STRANGERS = {
  relay: ['only events that were appended', 'a message that matches no appended event'],
  adapter: ['a destination to hold only what was sent to it', 'a message that was not'],
  consumer: ['no effect without an event', 'one of an id that was never published'],
} as const;

/** Sends that should never have been made. One that the destination refused counts too. */
export function* findUnexpected(index: HistoryIndex, { role }: Terms): Generator<Anomaly> {
  for (const record of index.events.values()) {
    const { event, transaction, deliveredAt, refusedAt } = record;
    const [sentAt] = witness(deliveredAt[0], refusedAt[0]);
    const undone = transaction.result === 'rolled-back';
    if (sentAt === undefined || !(undone || sentAt < (transaction.commitAt ?? Infinity))) continue;
    yield {
      kind: undone ? 'rolled-back' : 'uncommitted',
      harm: 'invented',
      expected: `event ${nameOf(event)} ${undone ? 'never to be sent' : 'to wait for its transaction'}`,
      observed: undone
        ? `${deliveredAt.length > 0 ? 'delivered' : 'sent'} though rolled back`
        : 'sent before the commit was asked for',
      fix: FIXES.outsideTransaction,
      witness: witness(...lifeOf(record), (undone ? deliveredAt[0] : undefined) ?? sentAt),
    };
  }
  const [expected, stranger] = STRANGERS[role ?? 'relay'];
  for (const [position, { event = '', payload }] of index.messages()) {
    if (index.events.has(event)) continue;
    const observed = `${stranger}: ${excerpt(payload)}`;
    yield { kind: 'invented', harm: 'invented', expected, observed, witness: [position] };
  }
}
