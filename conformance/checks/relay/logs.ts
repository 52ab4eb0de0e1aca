import { demandNone, type Observation } from '../../harness/check';
import { capabilities } from './scenario/needs';
import { seenBy } from './scenario/transcript';
import type { RelayWorker } from './scenario/relay-worker';
import type { RelayCheck, Scenario } from './scenario/scenario';
import { demandFew, objectFew, unless } from './judges/judge';
import {
  causeIsAttached,
  eachRecord,
  logFieldsAreRight,
  noExtraWarning,
  noLeak,
  nothingDerivedFromCause,
  oneErrorForEachFailure,
  silentOnSuccess,
  type LogJudge,
} from './judges/logs';
import { shown } from './judges/reports';
import { drain } from './scripts/drain';
import { awaitReports, failInEveryWay, reclaimTour, tour, tourGaps } from './scripts/tour';

/** `then` may take the worker down further paths before its log is read. */
async function judgeLog(
  scenario: Scenario,
  judgeLines: LogJudge,
  then?: (scenario: Scenario, worker: RelayWorker) => Promise<void>,
): Promise<Observation> {
  const worker = await scenario.worker({ ...scenario.leased(), reporter: 'production' });
  await tour(scenario, worker);
  await then?.(scenario, worker);
  const lines = await worker.logLines();
  demandFew(judgeLines(seenBy(scenario.transcript, worker.lane), lines));
  demandNone(tourGaps(scenario));
  return { summary: `${lines.length} log lines` };
}

/** What a store error drags into a log is a hardening matter, so another worker meets those. */
async function reclaimFromAnother(scenario: Scenario, worker: RelayWorker): Promise<void> {
  await reclaimTour(scenario, await scenario.worker(worker.settings), worker);
}

/** Failures in a row on one event and on one aggregate, which a logger may take for repeats. */
async function failAlike(scenario: Scenario, worker: RelayWorker): Promise<void> {
  const first = scenario.events.next('alike');
  const second = scenario.events.next('alike', { on: first });
  scenario.broker.fail(first, 2);
  scenario.broker.fail(second, 1);
  await worker.append([first, second]);
  await drain(scenario, worker);
}

/** Where the reporter throws, a relay tends to log what it was working on. */
async function breakReporter(scenario: Scenario, worker: RelayWorker): Promise<void> {
  scenario.breakReporter();
  await worker.restart({ reporter: 'forward', maxAttempts: 2 });
  const event = scenario.events.next('unreported');
  scenario.broker.fail(event);
  await worker.append([event]);
  await drain(scenario, worker);
  await awaitReports(scenario);
}

export const logChecks: RelayCheck[] = [
  {
    id: 'relay/log-one-error-per-failure',
    level: 'required',
    rule: 'Each report becomes exactly one ERROR record, and a success becomes none.',
    remedy: 'Bind the logging reporter once, have it log JSON at ERROR, and log the failure nowhere else.',
    needs: capabilities('failure-log'),
    run: (scenario) =>
      judgeLog(scenario, oneErrorForEachFailure, async (_, worker) => {
        await failAlike(scenario, worker);
        await reclaimFromAnother(scenario, worker);
      }),
  },
  {
    id: 'relay/log-fields',
    level: 'required',
    rule: 'A failure record has the agreed top-level fields with their right values, and next_attempt_at on a retry only.',
    remedy:
      'Write each field of the report as a top-level JSON field, with the code, outcome and runbook of its path.',
    needs: capabilities('failure-log'),
    run: (scenario) => judgeLog(scenario, logFieldsAreRight, reclaimFromAnother),
  },
  {
    id: 'relay/log-has-cause',
    level: 'required',
    rule: 'A failure record has the cause attached.',
    remedy: "Pass the report's cause to the logger as the exception of the record.",
    needs: capabilities('failure-log'),
    run: (scenario) => judgeLog(scenario, causeIsAttached, reclaimFromAnother),
  },
  {
    id: 'relay/log-derives-nothing-from-cause',
    level: 'required',
    rule: "A failure record's message is a short summary, and no field is derived from the exception.",
    remedy: 'Use a fixed message and category for each code, and attach the exception only as the cause.',
    needs: capabilities('failure-log'),
    async run(scenario) {
      const worker = await scenario.worker({ reporter: 'production', maxAttempts: 2 });
      await failInEveryWay(scenario, worker);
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
      const lines = await worker.logLines();
      demandFew(
        [nothingDerivedFromCause, oneCategoryForEachPath].flatMap((each) => each(scenario.transcript, lines)),
      );
      demandNone(
        unless(
          categories.size === 2,
          'records of a retry and of a dead letter to examine',
          `only ${[...categories.keys()].join() || 'none'}`,
        ),
      );
    },
  },
  {
    id: 'relay/log-no-extra-warning',
    level: 'required',
    rule: 'The outbox publisher logs nothing, so a failure has no WARN beside its ERROR.',
    remedy: 'Do not build the outbox publisher on the fail-open one, and do not log before rethrowing.',
    needs: capabilities('failure-log'),
    run: (scenario) =>
      judgeLog(scenario, noExtraWarning, async (_, worker) =>
        objectFew(scenario, silentOnSuccess(scenario.transcript, await worker.logLines())),
      ),
  },
  {
    id: 'relay/log-has-no-payload',
    level: 'required',
    rule: 'No payload, idempotency key, envelope or recipient appears in any log, plain or encoded.',
    remedy:
      'Log identifiers only. Keep the event and the message out of log calls and error texts, at every level.',
    needs: capabilities('failure-log'),
    run: (scenario) =>
      judgeLog(scenario, noLeak, async (_, worker) => {
        await reclaimFromAnother(scenario, worker);
        if (scenario.can('reports')) await breakReporter(scenario, worker);
      }),
  },
];
