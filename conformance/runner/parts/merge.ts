import type { RunReport } from '../../../reports/model';
import type { Suite } from '../../harness/suite';
import { conclude } from '../conclude';
import { inOrder, selectedIds } from '../outline';
import { emptyReport, withVerdict } from '../verdict';
import type { FinishedPart } from './read-part';

/** The report that one whole run would have given. The parts must have no `misfits`. */
export function mergeParts(
  parts: readonly [FinishedPart, ...FinishedPart[]],
  suites: readonly Suite[],
  allowIncomplete = parts.every((part) => part.allowIncomplete),
): RunReport {
  const [{ outline, inapplicable, report: first }] = parts;
  const reports = parts.map(({ report }) => report);
  const services = new Map(reports.flatMap((one) => one.services).map((one) => [one.name, one]));
  const { checks, leftOut } = upToBail(parts, selectedIds(outline));
  const ran: RunReport = {
    ...emptyReport(first),
    // The release that judged the checks is the one that stands behind the verdict.
    suite: first.suite,
    revision: first.revision,
    startedAt: reports.map(({ startedAt }) => startedAt).sort()[0] ?? first.startedAt,
    services: [...services.values()].sort((a, b) => a.name.localeCompare(b.name)),
    checks,
    unsupportedClaims: [...inapplicable],
    problems: reports.flatMap(({ problems }) => problems),
  };
  const subjects = parts.flatMap(({ account }) => account.subjects);
  return {
    ...withVerdict(conclude(ran, outline, { subjects, leftOut }, suites), allowIncomplete),
    durationMs: Math.max(...reports.map(({ durationMs }) => durationMs)),
  };
}

/** Under `--bail` each part stopped at its own first failure, so all that comes before the first of those has run. */
function upToBail(parts: readonly FinishedPart[], ids: readonly string[]) {
  const results = parts.flatMap(({ report }) => report.checks);
  const checks = inOrder(ids, results);
  const leftOut = parts.flatMap(({ account }) => account.leftOut);
  const failure = checks.find(({ status }) => status === 'failed');
  if (!failure) return { checks, leftOut };
  const skipped = parts
    .flatMap(({ unstarted = [] }) => unstarted)
    .filter(({ id }) => ids.indexOf(id) > ids.indexOf(failure.id))
    .map((check) => ({ ...check, reason: `--bail stopped the run at ${failure.id}.` }));
  const stands = ({ id }: { id: string }): boolean => !skipped.some((check) => check.id === id);
  return { checks: [...checks.filter(stands), ...skipped], leftOut: leftOut.filter(stands) };
}
