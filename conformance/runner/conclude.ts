import type { Claim, RunReport, SubjectInfo } from '../../reports/model';
import type { Suite } from '../harness/suite';
import { problemText } from './attempt';
import { gapsOf } from './gaps';
import { inOrder, selectedIds, type Outline } from './outline';
import { baselineFailure, staleWaivers } from './stale-entries';

export interface SubjectAccount extends SubjectInfo {
  readonly unsupportedClaims?: readonly Claim[];
  readonly notes?: object;
}

/** What a run found beside its results. It is JSON, and those of several parts are joined list by list. */
export interface Account {
  readonly subjects: readonly SubjectAccount[];
  /** The checks that turned out not to apply. */
  readonly leftOut: readonly Claim[];
}

/** Adds to the results of a whole run all that follows from them. One run and a merge of parts both end here. */
export function conclude(
  ran: RunReport,
  outline: Outline,
  account: Account,
  suites: readonly Suite[],
): RunReport {
  const report = structuredClone({ ...ran, checks: [] });
  const ids = selectedIds(outline);
  const results = inOrder(ids, ran.checks);
  const leftOut = inOrder(ids, account.leftOut);

  for (const { suite, kind, name, checks } of outline.subjects) {
    const own = account.subjects.filter((one) => one.kind === kind && one.name === name);
    if (own.length === 0) continue;
    report.subjects.push({ kind, name, details: joined(own.map(({ details }) => details)) });
    const claims = own.flatMap((one) => one.unsupportedClaims ?? []);
    report.unsupportedClaims.push(...inOrder(checks, claims));
    const notes = own.flatMap((one) => one.notes ?? []);
    if (notes.length === 0) continue;
    const isOwn = ({ id }: { id: string }): boolean => checks.includes(id);
    try {
      const its = suites.find(({ key }) => key === suite);
      const { certificate, unsupportedClaims = [] } =
        its?.conclude?.(results.filter(isOwn), leftOut.filter(isOwn), joined(notes)) ?? {};
      if (certificate) report.certificates.push(certificate);
      report.unsupportedClaims.push(...unsupportedClaims);
    } catch (error) {
      report.problems.push(problemText(error, `the conclusion on ${name}`));
    }
  }

  const { baseline } = outline;
  const stale = [...baseline.unknown, ...staleWaivers(baseline.waivers, results)];
  report.unsupportedClaims.push(...leftOut, ...gapsOf(outline, results, leftOut.length), ...baseline.idle);
  return { ...report, checks: [...results, ...baselineFailure(stale, baseline.name, outline.rerun)] };
}

/** A part in which the subject did not open lacks some keys. */
function joined<Value extends object>(values: readonly Value[]): Value {
  return Object.assign({}, ...values) as Value;
}
