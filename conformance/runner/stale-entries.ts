import type { CheckResult, Finding } from '../../reports/model';
import { didYouMean } from '../support/did-you-mean';
import type { Baseline, Waiver } from './baseline';
import type { CheckDescription } from '../harness/check';
import type { Plan } from './plan';

/** Appears in a report only when it fails. */
export const BASELINE_CHECK: CheckDescription = {
  id: 'baseline/entries-current',
  level: 'required',
  rule: 'Every entry in the baseline names a check, and every waived failure still fails.',
  remedy: 'Remove or correct the entry, or run with --update-baseline.',
};

/** Checks of suites that this config leaves out still count: two configs may share a baseline. */
export function knownChecks(plan: Plan): Map<string, CheckDescription> {
  return new Map([
    ...plan.absentSuites.flatMap((suite) => suite.catalogue).map((check) => [check.id, check] as const),
    ...plan.checks.map(({ id, check }) => [id, check] as const),
  ]);
}

export function unknownEntries(baseline: Baseline, plan: Plan): Finding[] {
  const known = knownChecks(plan);
  const all = [...known.keys()];
  const traits = all.filter((id) => known.get(id)?.level === 'trait');
  const outside = (section: string, noun: string, ids: string[], allowed: string[]): Finding[] =>
    ids
      .filter((id) => !allowed.includes(id))
      .map((id) => ({
        expected: `each entry under "${section}" to name a ${noun}`,
        observed: `"${id}" names no ${noun}.${didYouMean(id, allowed)}`,
      }));
  const waived = (baseline.waived ?? []).map(({ check }) => check);
  return [
    ...outside('traits', 'trait', Object.keys(baseline.traits ?? {}), traits),
    ...outside('waived', 'check', waived, all),
  ];
}

/** How many of a result's findings a waiver is about. A drifted trait is pinned, never waived. */
export function findingsCovered(waiver: Waiver, result: CheckResult): number {
  if (result.status === 'drifted') return 0;
  return result.findings.filter(({ key }) => waiver.finding === undefined || key === waiver.finding).length;
}

/** A check that was not selected or did not run says nothing about its entries. */
export function staleWaivers(baseline: Baseline, results: readonly CheckResult[]): Finding[] {
  return (baseline.waived ?? []).flatMap((waiver) => {
    const result = results.find(({ id }) => id === waiver.check);
    if (!result || result.status === 'not-run') return [];
    const covered = findingsCovered(waiver, result);
    if (covered >= (waiver.count ?? 1)) return [];
    const name = waiver.finding === undefined ? waiver.check : `${waiver.check} (${waiver.finding})`;
    const observed =
      covered > 0
        ? `it fails ${covered} times, and the entry's count is ${String(waiver.count)}`
        : `it no longer fails${result.status === 'drifted' ? ': a changed trait belongs under "traits"' : ''}`;
    return [{ expected: `${name} to fail, since the baseline waives it`, observed }];
  });
}

export function baselineFailure(findings: Finding[], subject: string, rerun: string): CheckResult[] {
  if (findings.length === 0) return [];
  return [{ ...BASELINE_CHECK, subject, status: 'failed', durationMs: 0, findings, timeline: [], rerun }];
}
