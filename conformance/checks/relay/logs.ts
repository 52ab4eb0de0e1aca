import { demand, type Observation } from '../../harness/check';
import { judge, objectFew, unless } from './judges/judge';
import {
  causeIsAttached,
  eachRecord,
  judgeLog,
  logFieldsAreRight,
  noExtraWarning,
  noLeak,
  nothingDerivedFromCause,
  oneErrorForEachFailure,
  silentOnSuccess,
  type LogJudge,
} from './judges/logs';
import { shown } from './judges/notices';
import { capabilities } from './scenario/needs';
import type { RelayWorker } from './scenario/relay-worker';
import type { RelayCheck, Scenario } from './scenario/scenario';
import { seenBy } from './scenario/transcript';
import { drain } from './scripts/drain';
import { awaitReports, failInEveryWay, reclaimTour, tookEveryPath, tour } from './scripts/tour';

/** A check that takes the tour, and any further paths, and then judges the log. */
function loggedTour(judgeLines: LogJudge, ...paths: ((worker: RelayWorker) => Promise<void>)[]) {
  const run = async (scenario: Scenario): Promise<Observation> => {
    const worker = await scenario.worker({ ...scenario.leased(), reporter: 'production' });
    await tour(worker);
    for (const path of paths) await path(worker);
    const observation = await judgeLog(worker, [judgeLines], seenBy(scenario.transcript, worker.lane));
    judge(scenario, tookEveryPath);
    return observation;
  };
  return { needs: capabilities('failure-log'), run };
}

/** What a store error drags into a log is a hardening matter, so another worker meets those. */
async function reclaimFromAnother(worker: RelayWorker): Promise<void> {
  await reclaimTour(await worker.scenario.worker(worker.settings), worker);
}

/** Failures in a row on one event and on one aggregate, which a logger may take for repeats. */
async function failAlike(worker: RelayWorker): Promise<void> {
  await worker.commit('alike', { on: await worker.commit('alike', { fails: 2 }), fails: 1 });
  await drain(worker);
}

/** Where the reporter throws, a relay tends to log what it was working on. */
async function breakReporter(worker: RelayWorker): Promise<void> {
  const { scenario } = worker;
  if (!scenario.can('reports')) return;
  scenario.breakReporter();
  await worker.restart({ reporter: 'forward', maxAttempts: 2 });
  await worker.commit('unreported', { fails: Infinity });
  await drain(worker);
  await awaitReports(scenario);
}

export const logChecks: RelayCheck[] = [
  {
    id: 'relay/log-one-error-per-failure',
    level: 'required',
    rule: 'Each report becomes exactly one ERROR record, and a success becomes none.',
    remedy: 'Bind the logging reporter once, have it log JSON at ERROR, and log the failure nowhere else.',
    ...loggedTour(oneErrorForEachFailure, failAlike, reclaimFromAnother),
  },
  {
    id: 'relay/log-fields',
    level: 'required',
    rule: 'A failure record has the agreed top-level fields with their right values, and next_attempt_at on a retry only.',
    remedy:
      'Write each field of the report as a top-level JSON field, with the code, outcome and runbook of its path.',
    ...loggedTour(logFieldsAreRight, reclaimFromAnother),
  },
  {
    id: 'relay/log-has-cause',
    level: 'required',
    rule: 'A failure record has the cause attached.',
    remedy: "Pass the report's cause to the logger as the exception of the record.",
    ...loggedTour(causeIsAttached, reclaimFromAnother),
  },
  {
    id: 'relay/log-derives-nothing-from-cause',
    level: 'required',
    rule: "A failure record's message is a short summary, and no field is derived from the exception.",
    remedy: 'Use a fixed message and category for each code, and attach the exception only as the cause.',
    needs: capabilities('failure-log'),
    async run(scenario) {
      const worker = await scenario.worker({ reporter: 'production', maxAttempts: 2 });
      await failInEveryWay(worker);
      const categories = new Map<string, unknown>();
      const oneCategoryForEachPath = eachRecord(({ fields }, { status }) => {
        const category = fields.get('error.category');
        if (!categories.has(status)) categories.set(status, category);
        return unless(
          category === categories.get(status),
          `the same error.category on every ${status} record, whatever the exception says`,
          `${shown(categories.get(status))} and ${shown(category)}`,
        );
      });
      await judgeLog(worker, [nothingDerivedFromCause, oneCategoryForEachPath]);
      const seen = `only ${[...categories.keys()].join() || 'none'}`;
      demand(categories.size === 2, 'records of a retry and of a dead letter to examine', seen);
    },
  },
  {
    id: 'relay/log-no-extra-warning',
    level: 'required',
    rule: 'The outbox publisher logs nothing, so a failure has no WARN beside its ERROR.',
    remedy: 'Do not build the outbox publisher on the fail-open one, and do not log before rethrowing.',
    ...loggedTour(noExtraWarning, async (worker) =>
      objectFew(worker.scenario, silentOnSuccess(worker.scenario.transcript, await worker.logLines())),
    ),
  },
  {
    id: 'relay/log-has-no-payload',
    level: 'required',
    rule: 'No payload, idempotency key, envelope or recipient appears in any log, plain or encoded.',
    remedy:
      'Log identifiers only. Keep the event and the message out of log calls and error texts, at every level.',
    ...loggedTour(noLeak, reclaimFromAnother, breakReporter),
  },
];
