import type { CheckResult } from '../../reports/model';
import type { RunListener } from '../../reports/run-listener';
import { errorMessage } from '../support/error-message';
import { deferred, resolvesWithin } from '../support/waiting';
import { unattempted, type Attempt } from './attempt';
import type { PlannedCheck } from './plan';
import type { SubjectRun } from './run-subject';

export interface ScheduleOptions {
  bail?: boolean;
  /** An upper limit on checks at once. */
  concurrency?: number;
  /** Once aborted, no check starts, and those under way count as not run. */
  signal?: AbortSignal;
  listener?: RunListener;
}

export interface Executed {
  readonly attempts: Map<PlannedCheck, Attempt>;
  readonly problems: string[];
}

/** After an abort, how long checks may take to end by themselves before their subject is closed under them. */
const WIND_DOWN_MS = 3000;

/**
 * Runs the subjects one after another, and each one's checks side by side. Results are settled in
 * catalogue order, so what `bail` reports does not depend on which check happened to end first.
 */
export async function execute(
  runs: readonly SubjectRun[],
  judged: (planned: PlannedCheck, attempt: Attempt) => CheckResult,
  { bail, concurrency = Infinity, signal, listener }: ScheduleOptions,
): Promise<Executed> {
  const executed: Executed = { attempts: new Map(), problems: [] };
  const interruption = deferred<Attempt>();
  const interrupt = (): void => {
    const problem = errorMessage(signal?.reason);
    interruption.resolve(unattempted({ kind: 'not-run', reason: problem.replace(/\n.*/s, ''), problem }));
  };
  if (signal?.aborted) interrupt();
  signal?.addEventListener('abort', interrupt, { once: true });
  let failureSeen = false;
  let afterBail: Attempt | undefined;
  const stopped = (): boolean => signal?.aborted === true || (bail === true && failureSeen);

  for (const run of runs) {
    const slots = run.selected.map((planned) => ({ planned, ended: deferred<Attempt>() }));
    const queue = slots.values();
    const work = async (): Promise<void> => {
      for (const { planned, ended } of queue) {
        if (stopped()) return;
        listener?.checkStarted?.(planned.id);
        const attempt = await run.attempt(planned);
        failureSeen ||= judged(planned, attempt).status === 'failed';
        ended.resolve(attempt);
      }
    };
    const workers = (async (): Promise<void> => {
      if (stopped()) return;
      listener?.subjectStarted?.(run.info);
      const width = Math.max(1, Math.min(await run.concurrency(), concurrency));
      await Promise.all(Array.from({ length: width }, work));
    })();

    for (const { planned, ended } of slots) {
      const attempt = afterBail ?? (await Promise.race([interruption.promise, ended.promise]));
      const result = judged(planned, attempt);
      if (bail && result.status === 'failed')
        afterBail = unattempted({ kind: 'not-run', reason: `--bail stopped the run at ${planned.id}.` });
      if (attempt.outcome.kind === 'not-run' && attempt.outcome.problem)
        executed.problems.push(attempt.outcome.problem);
      executed.attempts.set(planned, attempt);
      listener?.checkEnded?.(result);
    }
    await Promise.race([workers, interruption.promise]);
    await resolvesWithin(WIND_DOWN_MS, workers);
    executed.problems.push(...(await run.close()));
    await workers;
  }
  signal?.removeEventListener('abort', interrupt);
  return executed;
}
