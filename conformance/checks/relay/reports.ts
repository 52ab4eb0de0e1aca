import { demand } from '../../harness/check';
import { causeIsTheBrokers } from './judges/causes';
import { demandFew, judge, objectFew, type Judge } from './judges/judge';
import { CODES } from './judges/notices';
import {
  bothKindsReported,
  noUnearnedReport,
  oneReportFor,
  reportFieldsAreRight,
  reportsCarryNothingElse,
} from './judges/reports';
import { onlyEventsTravel } from './judges/sends';
import { anyCapability, capabilities } from './scenario/needs';
import type { RelayCheck } from './scenario/scenario';
import { describeFailure, failures } from './scenario/transcript';
import { awaitRetries } from './scripts/drain';
import { stallMark } from './scripts/interruptions';
import { soon } from './scripts/passes';
import { judgeTour, tookEveryPath, tour } from './scripts/tour';

const forwardedTour = (...judges: Judge[]): Pick<RelayCheck, 'needs' | 'run'> => ({
  needs: capabilities('reports'),
  run: (scenario) => judgeTour(scenario, judges, { reclaims: true }),
});

const EARLY_REPORT_MS = 150;

export const reportChecks: RelayCheck[] = [
  {
    id: 'relay/report-on-retry',
    level: 'required',
    rule: `Each failed send with attempts left gives one ${CODES.FAILED} report.`,
    remedy: 'Call the reporter once after each mark FAILED, not only the first.',
    ...forwardedTour(oneReportFor('FAILED')),
  },
  {
    id: 'relay/report-on-dead-letter',
    level: 'required',
    rule: `The failed send that kills a row gives one ${CODES.DEAD} report.`,
    remedy: 'Call the reporter once after the mark DEAD, with the dead-letter factory.',
    ...forwardedTour(oneReportFor('DEAD')),
  },
  {
    id: 'relay/no-report-on-success',
    level: 'required',
    rule: 'A send that returns gives no report, on a retry or a reclaim either.',
    remedy: 'Call the reporter only for a failed send.',
    ...forwardedTour(noUnearnedReport),
  },
  {
    id: 'relay/report-after-commit',
    level: 'required',
    rule: 'A failure is reported only after its status change has committed.',
    remedy: 'Call the reporter after the write transaction returns.',
    needs: capabilities('reports'),
    async run(scenario) {
      const { reports } = scenario.transcript;
      const worker = await scenario.worker();
      const event = await worker.commit('E');
      for (const [attempt, status] of (['FAILED', 'FAILED', 'DEAD'] as const).entries()) {
        await awaitRetries(scenario);
        // With the commit held, even a report that the relay does not wait for comes too early.
        const { stall, pass } = await stallMark(worker, event, status);
        const reported = (): boolean => reports.length > attempt;
        await scenario.scope.watch('a report before its commit', EARLY_REPORT_MS, reported);
        await scenario.database.liftWriteFaults();
        await pass;
        await soon(scenario, reported);
        const seen = reports[attempt]?.rows.status(event) ?? 'no report';
        demand(seen === status, `row ${event.label} to be ${status} when the report arrived`, seen);
        stall.confirm();
      }
    },
  },
  {
    id: 'relay/report-fields',
    level: 'required',
    rule: "A report holds its event's identifiers, the attempt count, the cause, and the row's next-attempt time on a retry only.",
    remedy: 'Build the report from the values that the mark stored.',
    ...forwardedTour(reportFieldsAreRight),
  },
  {
    id: 'relay/report-has-no-payload',
    level: 'required',
    rule: 'A report has no field beyond the eight allowed, and no payload or idempotency key inside one.',
    remedy: 'Copy the allowed fields one by one. Do not hand on the whole event, or quote it in an error.',
    ...forwardedTour(reportsCarryNothingElse, bothKindsReported),
  },
  {
    id: 'relay/report-bypasses-outbox',
    level: 'required',
    rule: 'A failure report never travels through the outbox or the broker.',
    remedy: 'Report to the log or another channel that works when the broker does not.',
    run: (scenario) => judgeTour(scenario, [onlyEventsTravel], { reporter: 'production' }),
  },
  {
    id: 'relay/publisher-keeps-cause',
    level: 'required',
    rule: "The broker's error reaches the reporter as the cause, or inside it.",
    remedy: 'Let the error through, or wrap it with its cause. Do not replace it.',
    needs: [anyCapability('reports', 'failure-log')],
    async run(scenario) {
      if (scenario.can('reports')) await scenario.worker({ reporter: 'forward' });
      if (scenario.can('failure-log')) await scenario.worker({ reporter: 'production' });
      // A driver may print only the outermost error, and a log may be scrubbed. Either view proves it.
      const seen: string[] = [];
      for (const worker of scenario.workers) {
        await tour(worker);
        seen.push(...(await worker.logLines()));
      }
      const unpreserved = causeIsTheBrokers(scenario.transcript, seen);
      seen.push(...scenario.transcript.reports.map(({ fields }) => JSON.stringify(fields.cause ?? '')));
      const all = failures(scenario.transcript);
      const kept = all.filter(({ send }) => seen.some((text) => text.includes(send.errorToken)));
      const lost = all.filter((failure) => !kept.some(({ attempt }) => attempt === failure.attempt));
      const observed = 'its text is in no report and no log record';
      const expectations = lost.map((one) => `the broker's error as the cause of ${describeFailure(one)}`);
      demandFew(expectations.map((expected) => ({ expected, observed })));
      judge(scenario, tookEveryPath);
      objectFew(scenario, unpreserved);
    },
  },
];
