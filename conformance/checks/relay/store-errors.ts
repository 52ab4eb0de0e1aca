import { demand } from '../../harness/check';
import { excerpt } from '../../support/excerpt';
import type { TestEvent } from './scenario/events';
import type { Pass, Settings } from './scenario/transcript';
import type { RelayWorker } from './scenario/relay-worker';
import type { RelayCheck, Scenario } from './scenario/scenario';
import { parseRecords } from './judges/log-records';
import { CODES, shown } from './judges/reports';
import { awaitLease, awaitRetries, deliver } from './scripts/drain';
import { dwell, MARK_MOMENTS, refuseMark, strand, type Mark } from './scripts/interruptions';
import { send } from './scripts/passes';
import { awaitReports } from './scripts/tour';

const MARKS: Mark[] = ['PUBLISHED', 'FAILED', 'DEAD'];

type Examine = (refused: { event: TestEvent; pass: Pass; worker: RelayWorker; fault: string }) => unknown;

/** Refuses the mark of a lone row at the statement, and of one in the middle of a batch at the commit. */
async function refuseEachWay(
  scenario: Scenario,
  worker: RelayWorker,
  mark: Mark,
  examine: Examine,
): Promise<void> {
  for (const moment of MARK_MOMENTS) {
    const neighbours = (name: string): TestEvent[] =>
      moment === 'commit' ? [scenario.events.next(name)] : [];
    const before = neighbours('before');
    const event = scenario.events.next(`${mark.toLowerCase()}-${moment}`);
    await worker.append([...before, event, ...neighbours('after')]);
    const pass = await refuseMark(scenario, worker, event, mark, moment);
    await examine({ event, pass, worker, fault: `marking ${event.label} ${mark} failed at the ${moment}` });
  }
}

function settingsFor(mark: Mark): Partial<Settings> {
  return { maxAttempts: mark === 'DEAD' ? 1 : 3 };
}

const staysClaimedAndThrows: Examine = ({ event, pass, fault }) => {
  demand(
    pass.after.status(event) === 'IN_FLIGHT',
    `the row to stay IN_FLIGHT after ${fault}`,
    pass.after.status(event),
  );
  demand(pass.error !== undefined, `the pass to throw after ${fault}`, `it returned ${shown(pass.outcomes)}`);
};

function markFails(mark: Mark): RelayCheck {
  return {
    id: `relay/mark-${mark.toLowerCase()}-fails`,
    level: 'required',
    rule: `When marking a row ${mark} fails, at the statement or at the commit, the row stays IN_FLIGHT and the pass throws.`,
    remedy: 'Keep the mark outside the handler for send errors, and let the store error through.',
    async run(scenario) {
      const worker = await scenario.worker(settingsFor(mark));
      await refuseEachWay(scenario, worker, mark, staysClaimedAndThrows);
    },
  };
}

async function refuseEveryMark(
  scenario: Scenario,
  reporter: Settings['reporter'],
  examine: Examine,
): Promise<void> {
  const patient = await scenario.worker({ reporter, ...settingsFor('FAILED') });
  const impatient = await scenario.worker({ reporter, ...settingsFor('DEAD') });
  for (const mark of MARKS)
    await refuseEachWay(scenario, mark === 'DEAD' ? impatient : patient, mark, examine);
}

/** Holds a later attempt at the event to all that the first is held to. */
async function refuseLaterMark(
  scenario: Scenario,
  worker: RelayWorker,
  event: TestEvent,
  mark: Mark,
): Promise<void> {
  const { reports } = scenario.transcript;
  await awaitReports(scenario);
  const earlier = reports.length;
  const pass = await refuseMark(scenario, worker, event, mark, 'statement');
  const fault = `marking ${event.label} ${mark} failed`;
  staysClaimedAndThrows({ event, pass, worker, fault });
  await dwell();
  const report = reports[earlier];
  demand(!report, `no report after ${fault}`, `a report with code ${shown(report?.fields.code)}`);
}

export const storeErrorChecks: RelayCheck[] = [
  ...MARKS.map(markFails),
  {
    id: 'relay/mark-fails-on-retry',
    level: 'required',
    rule: 'When a mark fails on a retry, the row stays IN_FLIGHT, nothing is reported, and the pass throws.',
    remedy: 'Finish a retried row with the same code as a new one.',
    async run(scenario) {
      const worker = await scenario.worker();
      for (const mark of MARKS) {
        if (mark === 'DEAD') await worker.restart({ maxAttempts: 2 });
        const event = scenario.events.next('retried');
        scenario.broker.fail(event);
        await worker.append([event]);
        await send(scenario, worker, [event]);
        await awaitRetries(scenario);
        await refuseLaterMark(scenario, worker, event, mark);
      }
    },
  },
  {
    id: 'relay/mark-fails-on-reclaim',
    level: 'required',
    rule: 'When a mark fails on a reclaim, the row stays IN_FLIGHT, nothing is reported, and the pass throws.',
    remedy: 'Finish a reclaimed row with the same code as a new one.',
    async run(scenario) {
      const worker = await scenario.worker({
        maxAttempts: 20,
        inFlightTimeoutMs: scenario.clock.durations.leaseMs,
      });
      const event = scenario.events.next('reclaimed');
      await worker.append([event]);
      await strand(scenario, worker, event);
      for (const mark of ['PUBLISHED', 'FAILED'] as const) {
        await awaitLease(scenario, worker);
        await refuseLaterMark(scenario, worker, event, mark);
      }
    },
  },
  {
    id: 'relay/no-report-without-commit',
    level: 'required',
    rule: 'When a mark fails, nothing is reported.',
    remedy:
      'Report only after the write has committed, and never from a handler for store errors or a finally block.',
    async run(scenario) {
      scenario.needs('reports');
      await refuseEveryMark(scenario, 'forward', async ({ fault }) => {
        await dwell();
        const [report] = scenario.transcript.reports;
        demand(!report, `no report after ${fault}`, `a report with code ${shown(report?.fields.code)}`);
      });
    },
  },
  {
    id: 'relay/no-failure-record-without-commit',
    level: 'required',
    rule: 'When a mark fails, the log has no record of a retry or a dead letter.',
    remedy: 'Write the failure record from the reporter alone, after the write has committed.',
    async run(scenario) {
      scenario.needs('failure-log');
      await refuseEveryMark(scenario, 'production', async ({ worker, fault }) => {
        const codes: unknown[] = Object.values(CODES);
        const record = parseRecords(await worker.logLines()).find((each) =>
          codes.includes(each.fields.get('error.code')),
        );
        demand(!record, `no failure record after ${fault}`, excerpt(record?.text ?? '', 300));
      });
    },
  },
  {
    id: 'relay/store-error-loses-nothing',
    level: 'required',
    rule: 'After a store error, the row and the rest of its batch are all delivered in the end.',
    remedy: 'Leave unsent rows claimed or release them, and give the connection back in a clean state.',
    async run(scenario) {
      const worker = await scenario.worker({
        maxAttempts: 20,
        inFlightTimeoutMs: scenario.clock.durations.leaseMs,
      });
      for (const [mark, moment] of [
        ['PUBLISHED', 'statement'],
        ['FAILED', 'commit'],
      ] as const) {
        const refused = scenario.events.next('refused');
        await worker.append([refused, ...scenario.events.several('same-batch', 2)]);
        await refuseMark(scenario, worker, refused, mark, moment);
        await deliver(scenario, worker, scenario.events.all);
      }
    },
  },
];
