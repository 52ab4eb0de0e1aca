import type { CheckResult, Claim, Status } from '../../reports/model';
import type { Outline } from './outline';

const GAPS: [Status, string][] = [
  ['not-run', 'did not run'],
  ['waived', 'failed and are waived by the baseline'],
  ['warned', 'failed, and gate only under the strict profile'],
];

/** What this run left unproven, by its selection and its results. */
export function gapsOf(outline: Outline, results: readonly CheckResult[], leftOut: number): Claim[] {
  const { planned, absentSuites } = outline;
  const claimIf = (count: number, id: string, text: string): Claim[] => (count > 0 ? [{ id, text }] : []);
  const unselected = planned - results.length - leftOut;
  const unnamed = `The config leaves out these subjects, so they were not checked: ${absentSuites.join(', ')}.`;
  return [
    ...GAPS.flatMap(([status, phrase]) => {
      const ids = results.filter((result) => result.status === status).map(({ id }) => id);
      return claimIf(ids.length, `${status}-checks`, `These checks ${phrase}: ${ids.join(', ')}.`);
    }),
    ...claimIf(
      unselected,
      'unselected-checks',
      `${unselected} of this config's ${planned} checks were not selected.`,
    ),
    ...claimIf(absentSuites.length, 'unnamed-subjects', unnamed),
  ];
}
