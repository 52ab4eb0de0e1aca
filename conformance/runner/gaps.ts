import type { CheckResult, Claim, Status } from '../../reports/model';
import type { Outline } from './outline';

const GAPS: [Status, string][] = [
  ['not-run', 'did not run'],
  ['waived', 'failed and are waived by the baseline'],
  ['warned', 'failed, and gate only under the strict profile'],
];

/** What this run left unproven, by its selection and its results. */
export function gapsOf(
  { planned, absentSuites }: Outline,
  results: readonly CheckResult[],
  leftOut: number,
): Claim[] {
  const claims = GAPS.flatMap(([status, phrase]): Claim[] => {
    const ids = results.filter((result) => result.status === status).map(({ id }) => id);
    if (ids.length === 0) return [];
    return [{ id: `${status}-checks`, text: `These checks ${phrase}: ${ids.join(', ')}.` }];
  });
  const unselected = planned - results.length - leftOut;
  if (unselected > 0)
    claims.push({
      id: 'unselected-checks',
      text: `${unselected} of this config's ${planned} checks were not selected.`,
    });
  if (absentSuites.length > 0) {
    const keys = absentSuites.join(', ');
    claims.push({
      id: 'unnamed-subjects',
      text: `The config leaves out these subjects, so they were not checked: ${keys}.`,
    });
  }
  return claims;
}
