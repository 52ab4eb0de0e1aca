import { appendFileSync } from 'node:fs';
import path from 'node:path';
import { checkoutFolder, githubAnnotations, type Folders } from '../../reports/ci/annotations';
import { summaryMarkdown } from '../../reports/ci/summary';
import type { RunReport } from '../../reports/model';
import { detailsText, problemsText, verdictText } from '../../reports/terminal/closing-text';
import { Progress } from '../../reports/terminal/progress';
import { paletteFor } from '../../reports/terminal/screen';
import { writeReports } from '../../reports/write-reports';
import type { LoadedConfig } from '../config/load-config';
import { problemText } from '../runner/attempt';
import { SetupError } from '../harness/check';
import { sharedSeed } from '../runner/parts/share';
import { runConformance, type RunOptions } from '../runner/run-conformance';
import { emptyReport, UNFINISHED, withProblem } from '../runner/verdict';
import { errorMessage } from '../support/error-message';
import { Lifeline } from './lifeline';

export interface ReportedRun extends Omit<RunOptions, 'directory' | 'configFile' | 'outDirectory'> {
  out: string;
}

/** Runs with progress on the terminal, and writes the reports however the run ends. */
export async function runAndReport(
  load: () => Promise<LoadedConfig>,
  options: ReportedRun,
): Promise<{ report: RunReport; exitCode: number }> {
  const out = path.resolve(options.out);
  let blank = emptyReport(options);
  replaceReports(withProblem(blank, UNFINISHED), out);

  const listener = new Progress(process.stdout, process.env);
  let project = process.cwd();
  const finish = (report: RunReport): RunReport => {
    listener.stop();
    return publish(report, out, { project, checkout: checkoutFolder(process.env) });
  };
  const lifeline = new Lifeline((problem) =>
    finish(withProblem({ ...blank, checks: listener.results }, problem)),
  );
  const report = await load().then(
    (loaded) => {
      project = loaded.project.directory;
      if (options.shard) blank = { ...blank, seed: options.seed ?? sharedSeed(project) };
      const own = { seed: blank.seed, outDirectory: out, listener, signal: lifeline.signal };
      return runConformance(loaded.config, { ...options, ...loaded.project, ...own });
    },
    (error: unknown) => withProblem(blank, problemText(error, 'the reading of the config')),
  );
  const published = finish(
    lifeline.signal.aborted ? withProblem(report, String(lifeline.signal.reason)) : report,
  );
  lifeline.release();
  return { report: published, exitCode: lifeline.exitCode ?? published.exitCode };
}

export function replaceReports(...[report, out, folders]: Parameters<typeof writeReports>): void {
  try {
    writeReports(report, out, folders);
  } catch (error) {
    throw new SetupError(`The reports cannot be written to ${out} (--out): ${errorMessage(error)}`);
  }
}

/** Writes the reports, and ends the terminal's text. */
export function publish(result: RunReport, out: string, folders: Folders): RunReport {
  const { env, stdout, stderr } = process;
  let report = result;
  let page: string | undefined;
  try {
    replaceReports(report, out, folders);
    page = path.join(out, 'index.html');
  } catch (error) {
    report = withProblem(report, errorMessage(error));
    try {
      // A full disk may have room for a report that only says so. A CI system would take none for no tests.
      writeReports(withProblem(emptyReport(report), errorMessage(error)), out);
    } catch {
      // The terminal tells it below.
    }
  }
  try {
    if (env.GITHUB_STEP_SUMMARY) appendFileSync(env.GITHUB_STEP_SUMMARY, summaryMarkdown(report));
  } catch (error) {
    stderr.write(`The job summary was not written: ${errorMessage(error)}\n`);
  }
  const palette = paletteFor(stdout, env);
  stdout.write(detailsText(report, palette));
  // The merge annotates for its parts, so that no line is marked twice.
  if (env.GITHUB_ACTIONS === 'true' && !report.part) stdout.write(githubAnnotations(report, folders));
  stderr.write(problemsText(report, paletteFor(stderr, env)));
  stdout.write(verdictText(report, palette, page));
  return report;
}
