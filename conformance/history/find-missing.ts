import { excerpt } from '../support/excerpt';
import { nameOf, witness, type Anomaly } from './anomaly';
import type { Entry, Terms } from './history';
import { lifeOf, type EventRecord, type HistoryIndex } from './history-index';
import { obligation } from './owed';
import { acknowledgementOf, FIXES } from './remedies';

/** A relay that tried this often did know that its sends had failed. */
const GIVING_UP = 3;

/** The failed sends, less those that another fault, such as a refused mark, made the relay repeat. */
function ownTries(refusedAt: readonly number[], entries: readonly Entry[]): number {
  const forced = entries
    .slice(refusedAt[0], refusedAt.at(-1))
    .filter((entry) => entry.type === 'fault' && entry.repeats && !entry.ofOneSend);
  return refusedAt.length - forced.length;
}

/** An owed event that missed a deadline is lost when it misses the final one too, and otherwise stalled. */
export function* findMissing(index: HistoryIndex, terms: Terms): Generator<Anomaly> {
  const isOwed = obligation(terms);
  const final = index.deadlines.findLast((deadline) => deadline.final)?.position ?? -1;
  let next = 0;
  for (const [position, entry] of index.entries.entries()) {
    if (position === index.deadlines[next]?.position) next += 1;
    const deadline = index.deadlines[next];
    if (!deadline) return;
    if (entry.type !== 'end' || entry.result !== 'committed') continue;
    for (const record of index.transactions.get(entry.tx)?.events ?? []) {
      const [arrivedAt] = record.deliveredAt;
      if (!isOwed(record.event) || record.kept || (arrivedAt ?? Infinity) < deadline.position) continue;
      const isLost = arrivedAt === undefined && position < final;
      const words = (WORDS[terms.role ?? 'relay'] as Words)(record, terms, index, isLost);
      yield {
        kind: 'missing',
        harm: isLost ? 'lost' : 'stalled',
        ...words,
        observed: words.observed.replace(
          '{deadline}',
          deadline.waitedMs ? `the deadline of ${deadline.waitedMs} ms` : 'the last pass',
        ),
        witness: witness(...lifeOf(record), record.refusedAt.at(-1), deadline.position, arrivedAt),
      };
    }
  }
}

type Words = (
  record: EventRecord,
  terms: Terms,
  index: HistoryIndex,
  isLost: boolean,
) => Pick<Anomaly, 'expected' | 'observed' | 'fix'>;

const WORDS = {
  adapter: ({ event }, { broker }) => ({
    expected: 'every resolved send to be stored on its destination',
    observed: `${nameOf(event)} resolved, and the destination does not have it`,
    fix: `Resolve a send only once the broker has acknowledged that very message. ${acknowledgementOf(broker)}`,
  }),
  consumer: ({ event, deliveredAt }) => ({
    expected: 'an effect for every event',
    observed: `${nameOf(event)} has none by {deadline}${deliveredAt.length > 0 ? ', and had it only later' : ''}`,
  }),
  relay({ event, transaction, deliveredAt, refusedAt }, { broker }, { entries }, isLost) {
    const refusal = entries[refusedAt.at(-1) ?? -1];
    const byWriter = refusal?.type === 'refusal' && (refusal.from ?? 0) < 0;
    let [detail, fix]: [string, string?] = ['no send of it was seen'];
    if (refusal) detail = `its last send had failed${byWriter ? ", and was its writer's own" : ''}`;
    if (deliveredAt.length > 0) detail += '; it arrived later, once all was healed and the relay restarted';
    else if (isLost && (byWriter || transaction.error !== undefined)) fix = FIXES.afterCommit;
    else if (isLost && refusal && ownTries(refusedAt, entries) >= GIVING_UP) {
      detail += `; the relay gave it up after ${refusedAt.length} tries`;
      fix = FIXES.givenUp;
    } else if (isLost && refusal) {
      detail += '; no send of it was ever acknowledged, yet it was marked, dropped or put off';
      fix = `Mark an event only once its send is acknowledged, and retry it otherwise. ${acknowledgementOf(broker)}`;
    }
    if (transaction.error !== undefined) detail += `; after its commit, ${excerpt(transaction.error)}`;
    return {
      expected: `committed event ${nameOf(event)} to be delivered`,
      observed: `not delivered by {deadline}; ${detail}`,
      fix,
    };
  },
} satisfies Record<string, Words>;
