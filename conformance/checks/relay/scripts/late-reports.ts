import { isAbout, parseRecords, type LogRecord } from '../judges/log-records';
import type { TestEvent } from '../scenario/events';
import type { RelayWorker } from '../scenario/relay-worker';
import type { Report } from '../scenario/transcript';
import { nextOf, sendNew, soon } from './passes';

/** For a report that takes a slower way than the relay's usual ones. */
const STRAGGLER_TURNS = 6;

/**
 * All that the workers report and log of what has happened so far. The barrier is one more failure on each
 * worker: once that is reported, so is whatever was queued before it. The witnesses' own reports are left out.
 */
export async function settledReports(
  workers: readonly RelayWorker[],
): Promise<{ reports: Report[]; records: LogRecord[] }> {
  const { scenario } = nextOf(workers);
  const { reports } = scenario.transcript;
  const witnesses: TestEvent[] = [];
  for (const worker of workers) {
    const forwards = worker.settings.reporter === 'forward';
    if (!forwards && !scenario.can('failure-log')) continue;
    const witness = await sendNew(worker, 'witness', { fails: 1 });
    witnesses.push(witness);
    await soon(scenario, async () =>
      forwards
        ? reports.some(({ event }) => event === witness)
        : parseRecords(await worker.logLines()).some((record) => isAbout(record, witness)),
    );
  }
  const stragglers = soon(scenario, () => false, STRAGGLER_TURNS);
  await scenario.scope.watch('a late report', scenario.patienceMs, stragglers);
  const lines = await Promise.all(workers.map((worker) => worker.logLines()));
  return {
    reports: reports.filter(({ event }) => !event || !witnesses.includes(event)),
    records: parseRecords(lines.flat()).filter((record) => !witnesses.some((each) => isAbout(record, each))),
  };
}
