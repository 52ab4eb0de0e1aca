import path from 'node:path';
import type { CheckResult, Profile, RunReport } from '../../reports/model';
import { ServicePool } from '../services/service-pool';
import { SUITES } from '../suites';
import { problemText } from './attempt';
import { baselineFile, readBaseline, writeBaseline, type Baseline } from './baseline';
import { gapsOf } from './gaps';
import { judge, type Standard } from './judge';
import { planRun, selectChecks } from './plan';
import { rerunCommand } from './rerun';
import { subjectRuns } from './run-subject';
import { execute, type ScheduleOptions } from './schedule';
import { baselineFailure, staleWaivers, unknownEntries } from './stale-entries';
import type { Suite } from './suite';
import { updateBaseline } from './update-baseline';
import { emptyReport, withVerdict } from './verdict';

export const DEFAULT_OUT = 'reports/outbox-conformance';

export interface RunOptions extends ScheduleOptions {
  /** Paths in the config are relative to this folder, and commands run in it. */
  directory: string;
  /** Names the config in errors and in rerun commands. */
  configFile?: string;
  /** Globs over check ids. Every check runs by default. */
  only?: readonly string[];
  profile?: Profile;
  seed?: number;
  allowIncomplete?: boolean;
  updateBaseline?: boolean;
  /** Used in place of the baseline file. */
  baseline?: Baseline;
  /** Where checks may leave evidence, such as a history. */
  outDirectory?: string;
  /** Replaces the built-in suites. */
  suites?: readonly Suite[];
}

/** Runs a config's checks. Writes no report and never rejects: a bad config is a `problems` entry. */
export async function runConformance(config: unknown, options: RunOptions): Promise<RunReport> {
  const report = emptyReport(options);
  try {
    await fill(report, config, options);
  } catch (error) {
    report.problems.push(problemText(error, 'the run'));
  }
  return withVerdict(report, options.allowIncomplete);
}

async function fill(report: RunReport, config: unknown, options: RunOptions): Promise<void> {
  const directory = path.resolve(options.directory);
  const project = { directory, configFile: options.configFile ?? 'config' };
  const plan = planRun(config, project, options.suites ?? SUITES);
  const selected = selectChecks(plan.checks, options.only ?? []);
  const file = baselineFile(plan.config, project);
  const rerun = (id?: string): string => rerunCommand({ ...options, id });
  let standard: Standard = {
    profile: report.profile,
    baseline: options.baseline ?? readBaseline(file),
    rerun,
  };

  const services = new ServicePool(plan.config.services ?? {});
  const outDirectory = path.resolve(directory, options.outDirectory ?? DEFAULT_OUT);
  const runs = subjectRuns(selected, { services, seed: report.seed, outDirectory, signal: options.signal });
  options.listener?.planned?.(selected.map(({ id }) => id));
  try {
    const { attempts, problems } = await execute(
      runs,
      (check, tried) => judge(check, tried, standard),
      options,
    );
    const judgeAll = (): CheckResult[] =>
      [...attempts].map(([check, tried]) => judge(check, tried, standard));
    report.problems.push(...problems);
    report.subjects = runs.map((run) => run.info);
    report.checks = judgeAll();
    if (options.updateBaseline && problems.length === 0) {
      const { baseline, changes } = updateBaseline(standard.baseline, report.checks, plan);
      if (changes.length > 0) await writeBaseline(file, baseline);
      options.listener?.baselineUpdated?.(file, changes);
      standard = { ...standard, baseline };
      report.checks = judgeAll();
    }
  } finally {
    report.services = services.started().map(({ name, source, version }) => ({ name, source, version }));
    await services.stop();
  }

  const results = report.checks;
  const stale = [...unknownEntries(standard.baseline, plan), ...staleWaivers(standard.baseline, results)];
  report.checks = [...results, ...baselineFailure(stale, path.basename(file), rerun())];
  for (const { certificate, unsupportedClaims = [] } of runs.map((run) => run.conclude(results))) {
    if (certificate) report.certificates.push(certificate);
    report.unsupportedClaims.push(...unsupportedClaims);
  }
  report.unsupportedClaims.push(...gapsOf(plan, results));
}
