import { errorMessage } from '../support/error-message';
import { times } from '../support/times';
import { deferred, resolvesWithin } from '../support/waiting';
import { unattempted, type Attempt } from './attempt';
import type { PlannedCheck } from './plan';
import type { Run } from './run';
import type { RunOptions } from './run-options';

/** After an abort, how long checks may take to end by themselves before their subject is closed under them. */
const WIND_DOWN_MS = 1000;

type Slot = { planned: PlannedCheck };
const longestFirst = (one: Slot, other: Slot): number =>
  (other.planned.check.seconds ?? 0) - (one.planned.check.seconds ?? 0);

/**
 * Runs the subjects one after another, and each one's checks side by side, the longest first. Results are settled in
 * catalogue order, so what `bail` reports does not depend on which check happened to end first.
 */
export async function execute(run: Run, options: RunOptions): Promise<void> {
  const { bail, concurrency = Infinity, signal, listener } = options;
  const interruption = deferred<Attempt>();
  const interrupt = (): void => {
    const problem = errorMessage(signal?.reason);
    interruption.resolve(unattempted({ kind: 'not-run', reason: problem.replace(/\n.*/s, ''), problem }));
  };
  if (signal?.aborted) interrupt();
  signal?.addEventListener('abort', interrupt, { once: true });
  let failureSeen = false;
  let afterBail: Attempt | undefined;
  const stopped = (): boolean => signal?.aborted === true || failureSeen;

  for (const subject of run.subjects) {
    const slots = subject.selected.map((planned) => ({ planned, ended: deferred<Attempt>() }));
    const waiting = new Set(slots);
    const work = async (queue: Iterable<(typeof slots)[number]>): Promise<void> => {
      for (const slot of queue) {
        if (stopped()) return;
        if (!waiting.delete(slot)) continue;
        const { planned, ended } = slot;
        listener?.checkStarted?.(planned.id);
        const attempt = await subject.attempt(planned);
        if (signal?.aborted) return;
        if (bail && run.judge(planned, attempt).status === 'failed') failureSeen = true;
        ended.resolve(attempt);
      }
    };
    const workers = (async (): Promise<void> => {
      if (stopped()) return;
      listener?.subjectStarted?.(subject.info);
      const width = Math.max(1, Math.min(await subject.concurrency(), concurrency));
      // One lane keeps to the catalogue's order, so that results show from the start.
      const queueOf = (lane: number): typeof slots =>
        lane === 0 || bail ? slots : slots.toSorted(longestFirst);
      await Promise.all(times(width, (lane) => work(queueOf(lane))));
    })();

    for (const { planned, ended } of slots) {
      const attempt = afterBail ?? (await Promise.race([ended.promise, interruption.promise]));
      const result = run.record(planned, attempt);
      if (!('status' in result)) {
        listener?.checkLeftOut?.(result);
        continue;
      }
      if (!afterBail) listener?.checkEnded?.(result);
      if (bail && result.status === 'failed')
        afterBail = unattempted({ kind: 'not-run', reason: `--bail stopped the run at ${planned.id}.` });
    }
    await Promise.race([workers, interruption.promise]);
    await resolvesWithin(WIND_DOWN_MS, workers);
    await run.close(subject);
    await workers;
  }
  signal?.removeEventListener('abort', interrupt);
}
