import path from 'node:path';
import { causeLines, failureText, labelled } from '../../reports/failure-text';
import type { RunReport } from '../../reports/model';
import { logText, plainCopy } from '../../reports/plain-text';
import { gates } from '../../reports/wording';
import { writeReports } from '../../reports/write-reports';
import { loadConfig } from '../config/load-config';
import { demandSchema } from '../config/schema-errors';
import { problemText } from '../runner/attempt';
import { Run } from '../runner/run';
import type { SubjectRun } from '../runner/run-subject';
import { BASELINE_CHECK } from '../runner/stale-entries';
import { emptyReport, withProblem } from '../runner/verdict';
import { BorrowedServices } from './borrowed-services';
import { JEST_OPTIONS_SCHEMA, type Answer, type JestOptions } from './options';

/** A run whose checks go one by one, as Jest asks for them. */
export class HostedRun {
  private current?: SubjectRun;

  private constructor(
    readonly run: Run,
    private readonly publish: (report: RunReport) => void,
  ) {}

  /** Until the run finishes, its reports give `meanwhile` as the reason for having no verdict. */
  static async prepare(given: unknown, meanwhile: string): Promise<HostedRun> {
    demandSchema(JEST_OPTIONS_SCHEMA, given, 'registerChecks()');
    const { config = '.', directory = '.', only = [], profile, seed, out } = given as JestOptions;
    const outDirectory = out && path.resolve(directory, out);
    const folders = { project: directory, checkout: process.env.CI_PROJECT_DIR ?? '.' };
    const publish = (report: RunReport): void => {
      if (outDirectory) writeReports(report, outDirectory, folders);
    };
    const blank = emptyReport({ profile, seed });
    publish(withProblem(blank, meanwhile));
    try {
      const loaded =
        typeof config === 'string'
          ? await loadConfig(path.resolve(directory, config))
          : { config, project: { directory } };
      folders.project = loaded.project.directory;
      const options = { ...loaded.project, only: [only].flat(), profile, seed: blank.seed, outDirectory };
      return new HostedRun(new Run(loaded.config, options, BorrowedServices), publish);
    } catch (error) {
      publish(withProblem(blank, problemText(error, 'the reading of the config')));
      throw error;
    }
  }

  async check(id: string): Promise<Answer> {
    const planned = this.run.selected.find((one) => one.id === id);
    const subject = planned && this.run.subjectOf(planned);
    if (!subject) return { failure: `NOT RUN ${id}: the config no longer has this check.` };
    if (this.current && this.current !== subject) await this.run.close(this.current);
    this.current = subject;

    const attempt = await subject.attempt(planned);
    const result = plainCopy(this.run.record(planned, attempt));
    if (!('status' in result)) return { notice: logText(result.text) };
    if (result.status === 'passed') return {};
    const text = logText(failureText(result));
    return gates(result) || result.status === 'not-run' ? { failure: text } : { notice: text };
  }

  /** Fails for what no single test has shown: a stale baseline, or a problem of the run. */
  async finish(): Promise<Answer> {
    const report = await this.run.finish();
    this.publish(report);
    const stale = plainCopy(report.checks.filter(({ id }) => id === BASELINE_CHECK.id));
    const shared = report.causes.some(({ checks }) => checks.length > 1);
    return {
      notice: logText(labelled('Causes', shared ? causeLines(report.causes).join('\n') : '').join('\n')),
      failure: logText([...stale.map((check) => failureText(check)), ...report.problems].join('\n\n')),
    };
  }
}
