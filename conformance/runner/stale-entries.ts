import type { CheckResult, Claim, Finding } from '../../reports/model';
import { didYouMean } from '../support/did-you-mean';
import { waiverName, type Baseline, type Waiver } from './baseline';
import type { CheckDescription } from '../harness/check';
import type { Plan } from './plan';

/** Appears in a report only when it fails. */
export const BASELINE_CHECK: CheckDescription = {
  id: 'baseline/entries-current',
  level: 'required',
  rule: 'Every entry in the baseline names a check, and every waived failure still fails.',
  remedy: 'Remove or correct the entry, or run with --update-baseline.',
};

/** The check that an entry names, in this config or in any other: two configs may share a baseline. */
export function checkNamed(id: string, plan: Plan): CheckDescription | undefined {
  const planned = plan.checks.find((one) => one.id === id);
  if (planned) return planned.check;
  return [...plan.namedSuites, ...plan.absentSuites].flatMap((suite) => {
    const needsSubjectName = suite.isReportedAs && plan.namedSuites.includes(suite);
    return suite.catalogue.filter(
      (check) => (check.id === id && !needsSubjectName) || suite.isReportedAs?.(check.id, id),
    );
  })[0];
}

export function unknownEntries(baseline: Baseline, plan: Plan): Finding[] {
  const candidates = [...plan.checks, ...plan.absentSuites.flatMap(({ catalogue }) => catalogue)];
  const outside = (section: string, noun: string, ids: string[], fits: (id: string) => boolean): Finding[] =>
    ids
      .filter((id) => !fits(id))
      .map((id) => ({
        expected: `each entry under "${section}" to name a ${noun}`,
        observed: `"${id}" names no ${noun}.${didYouMean(id, candidates.map((check) => check.id).filter(fits))}`,
      }));
  const waived = (baseline.waived ?? []).map(({ check }) => check);
  const pinned = Object.keys(baseline.traits ?? {});
  return [
    ...outside('traits', 'trait', pinned, (id) => checkNamed(id, plan)?.level === 'trait'),
    ...outside('waived', 'check', waived, (id) => checkNamed(id, plan) !== undefined),
  ];
}

/** A mistyped adapter name looks like another config's adapter, so such entries are at least named. */
export function idleEntries(baseline: Baseline, plan: Plan): Claim[] {
  const ids = [...Object.keys(baseline.traits ?? {}), ...(baseline.waived ?? []).map(({ check }) => check)];
  const idle = [...new Set(ids)].filter(
    (id) => checkNamed(id, plan) && !plan.checks.some((one) => one.id === id),
  );
  if (idle.length === 0) return [];
  const text = `These baseline entries had no effect, since this config has no such check: ${idle.join(', ')}.`;
  return [{ id: 'idle-baseline-entries', text }];
}

/** How many of a result's findings a waiver is about. A drifted trait is pinned, never waived. */
export function findingsCovered(waiver: Waiver, result: CheckResult): number {
  if (result.status === 'drifted') return 0;
  return result.findings.filter(({ key }) => waiver.finding === undefined || key === waiver.finding).length;
}

/** A check that was not selected or did not run says nothing about its entries. */
export function staleWaivers(waivers: readonly Waiver[], results: readonly CheckResult[]): Finding[] {
  return waivers.flatMap((waiver) => {
    const result = results.find(({ id }) => id === waiver.check);
    if (!result || result.status === 'not-run' || (result.status === 'drifted' && !result.trait)) return [];
    const covered = findingsCovered(waiver, result);
    if (covered >= (waiver.count ?? 1)) return [];
    const observed =
      covered > 0
        ? `it fails ${covered} times, and the entry's count is ${String(waiver.count)}`
        : `it no longer fails${result.status === 'drifted' ? ': a changed trait belongs under "traits"' : ''}`;
    return [{ expected: `${waiverName(waiver)} to fail, since the baseline waives it`, observed }];
  });
}

export function baselineFailure(findings: Finding[], subject: string, rerun: string): CheckResult[] {
  if (findings.length === 0) return [];
  return [{ ...BASELINE_CHECK, subject, status: 'failed', durationMs: 0, findings, timeline: [], rerun }];
}
