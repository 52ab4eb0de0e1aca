import { demand } from '../../harness/check';
import { capabilities } from './scenario/needs';
import { excerpt } from '../../support/excerpt';
import type { TestEvent } from './scenario/events';
import { failures, type Pass, type Settings } from './scenario/transcript';
import type { RelayWorker } from './scenario/relay-worker';
import type { RelayCheck, Scenario } from './scenario/scenario';
import { isAbout, parseRecords } from './judges/log-records';
import { CODES, shown } from './judges/reports';
import { awaitLease, awaitRetries, deliver } from './scripts/drain';
import { MARK_MOMENTS, refuseMark, strand, type Mark } from './scripts/interruptions';
import { send } from './scripts/passes';
import { settledReports } from './scripts/late-reports';

const MARKS: Mark[] = ['PUBLISHED', 'FAILED', 'DEAD'];

interface Refused {
  event: TestEvent;
  pass: Pass;
  /** Completes "after". */
  fault: string;
}

/** Refuses the mark of a lone row at the statement, and of one in the middle of a batch at the commit. */
async function refuseEachWay(
  scenario: Scenario,
  worker: RelayWorker,
  mark: Mark,
  examine?: typeof staysClaimedAndThrows,
): Promise<Refused[]> {
  const all: Refused[] = [];
  for (const moment of MARK_MOMENTS) {
    const neighbours = (name: string): TestEvent[] =>
      moment === 'commit' ? [scenario.events.next(name)] : [];
    const before = neighbours('before');
    const event = scenario.events.next(`${mark.toLowerCase()}-${moment}`);
    await worker.append([...before, event, ...neighbours('after')]);
    const pass = await refuseMark(scenario, worker, event, mark, moment);
    const refused = { event, pass, fault: `marking ${event.label} ${mark} failed at the ${moment}` };
    await examine?.(scenario, worker, refused);
    all.push(refused);
  }
  return all;
}

function settingsFor(mark: Mark): Partial<Settings> {
  return { maxAttempts: mark === 'DEAD' ? 1 : 3 };
}

/** A scheduled method has no caller to throw to, and may instead log each store error under its own name. */
async function entryPointLoggedEach(scenario: Scenario, worker: RelayWorker): Promise<boolean> {
  const [owner] = scenario.context.details.entryPoint?.split('#') ?? [];
  if (!owner) return false;
  const own = parseRecords(await worker.logLines()).filter(
    ({ severity, fields }) =>
      severity !== 'quiet' &&
      ['logger_name', 'log.logger', 'logger'].some((name) => fields.get(name) === owner),
  );
  return own.length >= scenario.strandings;
}

async function staysClaimedAndThrows(
  scenario: Scenario,
  worker: RelayWorker,
  { event, pass, fault }: Refused,
): Promise<void> {
  demand(
    pass.after.status(event) === 'IN_FLIGHT',
    `the row to stay IN_FLIGHT after ${fault}`,
    pass.after.status(event),
  );
  demand(
    pass.error !== undefined || (await entryPointLoggedEach(scenario, worker)),
    `the pass to throw after ${fault}`,
    `it returned ${pass.gaveOutcomes ? shown(pass.outcomes) : 'nothing'}`,
  );
}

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

async function refuseEveryMark(scenario: Scenario, reporter: Settings['reporter']): Promise<Refused[]> {
  const patient = await scenario.worker({ reporter, ...settingsFor('FAILED') });
  const impatient = await scenario.worker({ reporter, ...settingsFor('DEAD') });
  const all: Refused[] = [];
  for (const mark of MARKS)
    all.push(...(await refuseEachWay(scenario, mark === 'DEAD' ? impatient : patient, mark)));
  return all;
}

/** Holds a later attempt at the event to all that the first is held to. */
async function refuseLaterMark(
  scenario: Scenario,
  worker: RelayWorker,
  event: TestEvent,
  mark: Mark,
): Promise<Refused> {
  const pass = await refuseMark(scenario, worker, event, mark, 'statement');
  const refused = { event, pass, fault: `marking ${event.label} ${mark} failed` };
  await staysClaimedAndThrows(scenario, worker, refused);
  return refused;
}

const ANY_FAULT = 'a mark failed';

/** Only the failures that other passes recorded have earned a report. */
async function demandUnreported(scenario: Scenario, refused: readonly Refused[]): Promise<void> {
  if (!scenario.can('reports')) return;
  const { reports } = await settledReports(scenario, scenario.workers);
  const earned = failures(scenario.transcript).filter(
    ({ pass }) => !refused.some((each) => each.pass === pass),
  );
  for (const { event, fields } of reports) {
    const index = earned.findIndex((failure) => failure.event === event);
    const fault = refused.findLast((each) => each.event === event)?.fault ?? ANY_FAULT;
    demand(index >= 0, `no report after ${fault}`, `a report with code ${shown(fields.code)}`);
    earned.splice(index, 1);
  }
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
      const refused: Refused[] = [];
      for (const mark of MARKS) {
        if (mark === 'DEAD') await worker.restart({ maxAttempts: 2 });
        const event = scenario.events.next('retried');
        scenario.broker.fail(event);
        await worker.append([event]);
        await send(scenario, worker, [event]);
        await awaitRetries(scenario);
        refused.push(await refuseLaterMark(scenario, worker, event, mark));
      }
      await demandUnreported(scenario, refused);
    },
  },
  {
    id: 'relay/mark-fails-on-reclaim',
    level: 'required',
    rule: 'When a mark fails on a reclaim, the row stays IN_FLIGHT, nothing is reported, and the pass throws.',
    remedy: 'Finish a reclaimed row with the same code as a new one.',
    async run(scenario) {
      const worker = await scenario.worker(scenario.leased(20));
      const event = scenario.events.next('reclaimed');
      await worker.append([event]);
      await strand(scenario, worker, event);
      const refused: Refused[] = [];
      for (const mark of ['PUBLISHED', 'FAILED'] as const) {
        await awaitLease(scenario, worker);
        refused.push(await refuseLaterMark(scenario, worker, event, mark));
      }
      await demandUnreported(scenario, refused);
    },
  },
  {
    id: 'relay/no-report-without-commit',
    level: 'required',
    rule: 'When a mark fails, nothing is reported.',
    remedy:
      'Report only after the write has committed, and never from a handler for store errors or a finally block.',
    needs: capabilities('reports'),
    async run(scenario) {
      await demandUnreported(scenario, await refuseEveryMark(scenario, 'forward'));
    },
  },
  {
    id: 'relay/no-failure-record-without-commit',
    level: 'required',
    rule: 'When a mark fails, the log has no record of a retry or a dead letter.',
    remedy: 'Write the failure record from the reporter alone, after the write has committed.',
    needs: capabilities('failure-log'),
    async run(scenario) {
      const refused = await refuseEveryMark(scenario, 'production');
      const { records } = await settledReports(scenario, scenario.workers);
      const codes: unknown[] = Object.values(CODES);
      const record = records.find((each) => codes.includes(each.fields.get('error.code')));
      const fault = refused.find(({ event }) => record && isAbout(record, event))?.fault ?? ANY_FAULT;
      demand(!record, `no failure record after ${fault}`, excerpt(record?.text ?? '', 300));
    },
  },
  {
    id: 'relay/store-error-loses-nothing',
    level: 'required',
    rule: 'After a store error, the row and the rest of its batch are all delivered in the end.',
    remedy: 'Leave unsent rows claimed or release them, and give the connection back in a clean state.',
    async run(scenario) {
      const worker = await scenario.worker(scenario.leased(20));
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
