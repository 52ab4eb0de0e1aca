import type { Shard } from '../../../reports/model';
import { SetupError } from '../../harness/check';
import { sha256 } from '../../support/sha256';
import type { PlannedCheck } from '../plan';
import { revisionOf } from '../revision';

const MOST_PARTS = 1000;
export const SHARD_RULE = `Give I/N, as in 2/3: part I, counted from 1, of N parts, which are at most ${MOST_PARTS}.`;

export function isShard({ index, total }: Shard): boolean {
  return [index, total].every(Number.isInteger) && index >= 1 && index <= total && total <= MOST_PARTS;
}

const secondsOf = ({ check, suite }: PlannedCheck): number => check.seconds ?? suite.seconds ?? 1;

/**
 * One part's checks, in catalogue order. Longest first, each check goes to the part with the least work so far.
 * Only declarations count, so every machine divides alike.
 */
export function shareOf(checks: readonly PlannedCheck[], shard: Shard): PlannedCheck[] {
  if (!isShard(shard)) throw new SetupError(`There is no part ${shard.index}/${shard.total}. ${SHARD_RULE}`);
  const loads = new Array<number>(shard.total).fill(0);
  const own = new Set<PlannedCheck>();
  for (const planned of checks.toSorted((a, b) => secondsOf(b) - secondsOf(a))) {
    const least = Math.min(...loads);
    const part = loads.indexOf(least);
    loads[part] = least + secondsOf(planned);
    if (part === shard.index - 1) own.add(planned);
  }
  return checks.filter((planned) => own.has(planned));
}

/** The seed on which parts agree with no word between them. Each commit has another. */
export function sharedSeed(directory: string): number {
  return parseInt(sha256(revisionOf(directory) ?? '').slice(0, 8), 16) >>> 1;
}
