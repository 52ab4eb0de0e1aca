import type { RunReport } from '../../reports/model';
import { problemText, unattempted } from './attempt';
import { Run } from './run';
import type { RunOptions } from './run-options';
import { execute } from './schedule';
import { emptyReport, withProblem } from './verdict';

export { DEFAULT_OUT, type RunOptions } from './run-options';

/** Runs a config's checks. Writes no report and never rejects: a bad config is a `problems` entry. */
export async function runConformance(config: unknown, options: RunOptions): Promise<RunReport> {
  let run: Run;
  try {
    run = new Run(config, options);
  } catch (error) {
    return withProblem(emptyReport(options), problemText(error, 'the planning of the run'));
  }
  await run.guard('the run', async () => {
    const pending = unattempted({ kind: 'not-run', reason: 'The run ended before this check did.' });
    options.listener?.planned?.(run.selected.map((planned) => run.judge(planned, pending)));
    await execute(run, options);
    if (options.updateBaseline) await run.updateBaseline();
  });
  return run.finish();
}
