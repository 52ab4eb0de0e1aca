import { nameOf, witness, type Anomaly } from './anomaly';
import type { Entry, Terms } from './history';
import type { HistoryIndex } from './history-index';
import { FIXES } from './remedies';

/**
 * How many repeats the faults, or the stalls, account for between two positions. A fault reaches an event that
 * began before the first delivery after it, unless it was of one send.
 */
function budgetOf(entries: readonly Entry[], type: 'fault' | 'stall'): (from: number, to: number) => number {
  // By position: the repeats of those begun so far, and of those that are over.
  const [begun, over] = [new Float64Array(entries.length), new Float64Array(entries.length)];
  let inWake = 0;
  for (const [position, entry] of entries.entries()) {
    if (entry.type === type && entry.repeats) {
      const since = Math.min(entry.since ?? position, position);
      begun[since] = (begun[since] ?? 0) + entry.repeats;
      if (entry.ofOneSend) over[position] = entry.repeats;
      else inWake += entry.repeats;
    } else if (entry.type === 'delivery') [over[position], inWake] = [inWake, 0];
  }
  for (const sums of [begun, over])
    for (let position = 1; position < sums.length; position++)
      sums[position] = (sums[position] ?? 0) + (sums[position - 1] ?? 0);
  return (from, to) => Math.max(0, (begun[to] ?? 0) - (over[from] ?? 0));
}

const timesText = (count: number): string => (count === 1 ? 'once' : `at most ${count} times`);

/** Copies beyond a scenario's own limit, or beyond what the faults account for. No fault excuses a second effect. */
export function* findDuplicated({ entries, events }: HistoryIndex, terms: Terms): Generator<Anomaly> {
  const { role, maxDeliveries = Infinity, duplicateBudget } = terms;
  const [faults, stalls] = [budgetOf(entries, 'fault'), budgetOf(entries, 'stall')];
  for (const { event, transaction, deliveredAt } of events.values()) {
    const { beganAt, commitAt, endedAt, result } = transaction;
    const [copies, name] = [deliveredAt.length, nameOf(event)];
    const shown = (count: number): number[] => witness(beganAt, commitAt, ...deliveredAt.slice(0, count + 1));
    if (copies <= 1) continue;
    if (role === 'consumer') {
      const [expected, observed] = ['no second effect of an event', `${name} has ${copies} effects`];
      yield { kind: 'duplicated', harm: 'invented', expected, observed, fix: FIXES.inbox, witness: shown(1) };
      continue;
    }
    // An adapter has no cause to repeat a send that it has resolved.
    const until = (role === 'adapter' && result === 'committed' ? endedAt : deliveredAt.at(-1)) ?? 0;
    const allowed = Math.min(maxDeliveries, duplicateBudget ? 1 + faults(beganAt, until) : Infinity);
    if (copies <= allowed || event.role === 'probe') continue;
    const isLimit = allowed === maxDeliveries;
    const reason = allowed > 1 ? ', for the faults that touched it' : ', as no fault touched it';
    yield {
      kind: isLimit || copies > maxDeliveries ? 'duplicated' : 'unexplained-duplicate',
      harm: 'duplicated',
      doubtful: copies <= allowed + stalls(beganAt, until),
      expected: `${role ? '' : 'event '}${name} to arrive ${timesText(allowed)}${isLimit ? '' : reason}`,
      observed: `duplicated: it arrived ${copies} times`,
      fix: role
        ? 'Resend only a message whose acknowledgement has not come.'
        : isLimit
          ? undefined
          : FIXES.duplicate,
      witness: shown(allowed),
    };
  }
}
