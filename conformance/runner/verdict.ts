import { randomInt } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { causesOf } from '../../reports/causes';
import type { RunReport } from '../../reports/model';
import { plainCopy } from '../../reports/plain-text';
import { packageFile } from '../support/package-file';
import type { RunOptions } from './run-options';

export const MAX_SEED = 2 ** 32 - 1;

/** Stands in the reports from the start of a run, because nothing can be written after SIGKILL. */
export const UNFINISHED = 'The run has not finished: it is still going, or it was killed.';

export function suiteIdentity(): RunReport['suite'] {
  const manifest = readFileSync(packageFile('package.json'), 'utf8');
  const { name, version } = JSON.parse(manifest) as RunReport['suite'];
  return { name, version };
}

/** A report with no verdict and nothing in it yet. */
export function emptyReport(options: Pick<RunOptions, 'profile' | 'seed' | 'shard'>): RunReport {
  const { profile = 'r0', seed, shard } = options;
  return {
    formatVersion: 1,
    suite: suiteIdentity(),
    verdict: 'no-verdict',
    incomplete: false,
    exitCode: 2,
    profile,
    seed: seed ?? randomInt(2 ** 31),
    startedAt: new Date().toISOString(),
    durationMs: 0,
    causes: [],
    subjects: [],
    services: [],
    checks: [],
    certificates: [],
    unsupportedClaims: [],
    problems: [],
    ...(shard && { part: shard }),
  };
}

export function withVerdict(report: RunReport, allowIncomplete = false): RunReport {
  const statuses = report.checks.map(({ status }) => status);
  const incomplete = statuses.includes('not-run');
  const problems = [...new Set(report.problems)];
  if (!report.part && problems.length === 0 && statuses.every((status) => status === 'not-run'))
    problems.push('No check ran, so there is nothing to base a verdict on.');
  const claims = new Map(report.unsupportedClaims.map((claim) => [claim.text, claim]));
  const settled = {
    ...report,
    incomplete,
    causes: causesOf(plainCopy(report.checks)),
    problems,
    unsupportedClaims: [...claims.values()],
    durationMs: Math.max(0, Date.now() - Date.parse(report.startedAt)),
  };
  if (statuses.includes('failed') || statuses.includes('drifted'))
    return { ...settled, verdict: 'failed', exitCode: 1 };
  if (problems.length > 0 || (incomplete && !allowIncomplete))
    return { ...settled, verdict: 'no-verdict', exitCode: 2 };
  return { ...settled, verdict: report.part ? 'no-verdict' : 'passed', exitCode: 0 };
}

export function withProblem(report: RunReport, problem: string): RunReport {
  return withVerdict({ ...report, problems: [...report.problems, problem] });
}
