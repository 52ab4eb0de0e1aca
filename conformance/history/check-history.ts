import type { Anomaly } from './anomaly';
import { findChanged } from './find-changed';
import { findDuplicated } from './find-duplicated';
import { findMissing } from './find-missing';
import { findOutOfOrder } from './find-out-of-order';
import { findUnexpected } from './find-unexpected';
import type { Entry, Terms } from './history';
import { HistoryIndex } from './history-index';

export interface Violation {
  kind: Anomaly['kind'];
  count: number;
  /** The one with the shortest witness, and of those the earliest. */
  example: Anomaly;
}

export interface Totals {
  committed: number;
  rolledBack: number;
  /** Events whose commit may have gone either way. */
  unknown: number;
  /** Events whose append threw and did not commit, where there are any, and the first such error. */
  failed?: { count: number; error: string };
  deliveries: number;
  duplicates: number;
}

export interface Judgement {
  /** One for each kind of anomaly and harm that occurred. */
  violations: Violation[];
  /** The same, for those that a stall of the machine may have caused. */
  doubts: Violation[];
  totals: Totals;
  /** False without a deadline after the end of every transaction, since a missing event could then go unseen. */
  complete: boolean;
}

const FINDERS = [findMissing, findUnexpected, findChanged, findOutOfOrder, findDuplicated];

/** Judges a history. Pure, and linear in time and memory. Throws `InvalidHistory` for a contradictory one. */
export function checkHistory(entries: readonly Entry[], terms: Terms): Judgement {
  return judgeIndex(new HistoryIndex(entries), terms);
}

export function judgeIndex(index: HistoryIndex, terms: Terms): Judgement {
  const violations = new Map<string, Violation>();
  for (const find of FINDERS) {
    for (const anomaly of find(index, terms)) {
      const key = `${anomaly.kind} ${anomaly.harm} ${anomaly.doubtful ?? false}`;
      const violation = violations.get(key) ?? { kind: anomaly.kind, count: 0, example: anomaly };
      violations.set(key, violation);
      violation.count += 1;
      if (anomaly.witness.length < violation.example.witness.length) violation.example = anomaly;
    }
  }
  const deadlineAt = index.deadlines.at(-1)?.position ?? -1;
  const complete =
    deadlineAt >= 0 &&
    [...index.transactions.values()].every(({ endedAt = Infinity }) => endedAt < deadlineAt);
  const where = (isDoubt: boolean): Violation[] =>
    [...violations.values()].filter(({ example }) => (example.doubtful ?? false) === isDoubt);
  return { violations: where(false), doubts: where(true), totals: totalsOf(index), complete };
}

function totalsOf(index: HistoryIndex): Totals {
  const totals: Totals = { committed: 0, rolledBack: 0, unknown: 0, deliveries: 0, duplicates: 0 };
  for (const { event, transaction, deliveredAt } of index.events.values()) {
    if (event.role === 'probe') continue;
    if (transaction.result === 'committed') totals.committed += 1;
    else if (transaction.result !== 'rolled-back') totals.unknown += 1;
    else if (transaction.error === undefined) totals.rolledBack += 1;
    else (totals.failed ??= { count: 0, error: transaction.error }).count += 1;
    totals.deliveries += deliveredAt.length;
    totals.duplicates += Math.max(0, deliveredAt.length - 1);
  }
  return totals;
}
