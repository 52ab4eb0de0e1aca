import { isGrave, type CheckResult, type Harm } from '../../reports/model';
import { harmsIn } from '../../reports/wording';
import { excerpt } from '../support/excerpt';
import { UNREVIEWED, waiverName, type Baseline, type Pin, type Waiver } from './baseline';
import type { Plan } from './plan';
import { checkNamed, findingsCovered } from './stale-entries';

export interface BaselineUpdate {
  readonly baseline: Baseline;
  /** One line for each entry added, changed or removed. A removed entry's line holds its reason. */
  readonly changes: string[];
}

/** Accepts what this run saw. Entries of checks that it did not run stay as they are. */
export function updateBaseline(old: Baseline, results: readonly CheckResult[], plan: Plan): BaselineUpdate {
  const ran = results.filter(({ status }) => status !== 'not-run');
  const changes: string[] = [];

  const traits: Record<string, Pin> = {};
  for (const [id, pin] of Object.entries(old.traits ?? {})) {
    if (checkNamed(id, plan)?.level === 'trait') traits[id] = pin;
    else changes.push(`removed ${id}, which names no trait (its reason was: ${pin.reason})`);
  }
  for (const { id, trait } of ran) {
    const before = traits[id];
    if (!trait || trait.observed === (before?.value ?? trait.r0)) continue;
    const history = before ? ` Before, it was ${before.value}: ${before.reason}` : '';
    traits[id] = { value: trait.observed, reason: `${UNREVIEWED}.${history}` };
    changes.push(`pinned ${id} to ${trait.observed}`);
  }

  const waived = (old.waived ?? []).flatMap((waiver) => {
    const result = ran.find(({ id }) => id === waiver.check);
    const covered = result && findingsCovered(waiver, result);
    if (checkNamed(waiver.check, plan) && covered !== 0) {
      // More of a grave harm is for a person to accept.
      const recounts =
        covered && waiver.finding !== undefined && openHarms(result, waiver.finding).length === 0;
      const kept = recounts ? withCount(waiver, covered) : waiver;
      if ((kept.count ?? 1) !== (waiver.count ?? 1)) changes.push(`recounted ${waiverName(waiver)}`);
      return [kept];
    }
    const why = result ? 'no longer fails' : 'names no check';
    changes.push(`removed ${waiverName(waiver)}, which ${why} (its reason was: ${waiver.reason})`);
    return [];
  });
  const listed = new Set(waived.map(waiverName));
  for (const waiver of ran.filter(({ status }) => status === 'failed').flatMap(waiversFor)) {
    if (listed.has(waiverName(waiver))) continue;
    listed.add(waiverName(waiver));
    waived.push(waiver);
    const [name, harms] = [waiverName(waiver), waiver.harms?.join(', ')];
    changes.push(
      harms ? `listed ${name}, whose harm (${harms}) fails until you write its reason` : `waived ${name}`,
    );
  }
  return { baseline: { ...old, traits, waived }, changes };
}

/** One waiver for each finding where they have keys, so that a new finding still fails. */
function waiversFor(result: CheckResult): Waiver[] {
  return result.findings
    .filter((finding) => finding.waived === undefined)
    .map(({ key, observed }) => {
      const reason = `${UNREVIEWED}: ${excerpt(observed)}`;
      const waiver = { check: result.id, finding: key, harms: openHarms(result, key), reason };
      return key === undefined ? waiver : withCount(waiver, findingsCovered(waiver, result));
    });
}

function openHarms({ findings }: CheckResult, key?: string): Harm[] {
  return harmsIn(findings.filter((one) => one.key === key && one.waived === undefined)).filter(isGrave);
}

function withCount(waiver: Waiver, count: number): Waiver {
  return { ...waiver, count: count > 1 ? count : undefined };
}
