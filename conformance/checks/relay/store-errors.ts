import { demand } from '../../harness/check';
import type { WriteMoment } from '../../harness/database/write-faults';
import { excerpt } from '../../support/excerpt';
import { isAbout, parseRecords } from './judges/log-records';
import { CODES, shown } from './judges/notices';
import type { TestEvent } from './scenario/events';
import { capabilities } from './scenario/needs';
import type { RelayWorker } from './scenario/relay-worker';
import type { RelayCheck, Scenario } from './scenario/scenario';
import type { Settings } from './scenario/settings';
import { failures, type Pass } from './scenario/transcript';
import { awaitLease, awaitRetries, deliver } from './scripts/drain';
import { MARK_MOMENTS, MARKS, refuseMark, strandNew, type Mark } from './scripts/interruptions';
import { settledReports } from './scripts/late-reports';
import { sendNew } from './scripts/passes';

interface Refused {
  event: TestEvent;
  pass: Pass;
  /** Completes "after". */
  fault: string;
}

/** Refuses the mark of a lone row at the statement, and of one in the middle of a batch at the commit. */
async function* refuseEachWay(worker: RelayWorker, mark: Mark): AsyncGenerator<Refused> {
  const { scenario } = worker;
  for (const moment of MARK_MOMENTS) {
    const neighbours = (name: string): TestEvent[] =>
      moment === 'commit' ? [scenario.events.next(name)] : [];
    const before = neighbours('before');
    const event = scenario.events.next(`${mark.toLowerCase()}-${moment}`);
    await worker.append([...before, event, ...neighbours('after')]);
    yield refuse(worker, event, mark, moment);
  }
}

async function refuse(worker: RelayWorker, event: TestEvent, mark: Mark, moment: WriteMoment) {
  const pass = await refuseMark(worker, event, mark, moment);
  return { event, pass, fault: `marking ${event.label} ${mark} failed at the ${moment}` };
}

const attemptsFor = (mark: Mark): number => (mark === 'DEAD' ? 1 : 3);

/** A scheduled method has no caller to throw to, and may instead log each store error under its own name. */
async function entryPointLoggedEach(worker: RelayWorker): Promise<boolean> {
  const { scenario } = worker;
  const [owner] = scenario.context.details.entryPoint?.split('#') ?? [];
  if (!owner) return false;
  const own = parseRecords(await worker.logLines()).filter(
    ({ severity, fields }) =>
      severity !== 'quiet' &&
      ['logger_name', 'log.logger', 'logger'].some((name) => fields.get(name) === owner),
  );
  return own.length >= scenario.strandings;
}

async function staysClaimedAndThrows(worker: RelayWorker, refused: Refused): Promise<Refused> {
  const { event, pass, fault } = refused;
  pass.after.demand(event, 'stay', 'IN_FLIGHT', `after ${fault}`);
  demand(
    pass.error !== undefined || (await entryPointLoggedEach(worker)),
    `the pass to throw after ${fault}`,
    `it returned ${pass.gaveOutcomes ? shown(pass.outcomes) : 'nothing'}`,
  );
  return refused;
}

function markFails(mark: Mark): RelayCheck {
  return {
    id: `relay/mark-${mark.toLowerCase()}-fails`,
    level: 'required',
    rule: `When marking a row ${mark} fails, at the statement or at the commit, the row stays IN_FLIGHT and the pass throws.`,
    remedy: 'Keep the mark outside the handler for send errors, and let the store error through.',
    async run(scenario) {
      const worker = await scenario.worker({ maxAttempts: attemptsFor(mark) });
      for await (const refused of refuseEachWay(worker, mark)) await staysClaimedAndThrows(worker, refused);
    },
  };
}

async function refuseEveryMark(scenario: Scenario, reporter: Settings['reporter']): Promise<Refused[]> {
  const patient = await scenario.worker({ reporter, maxAttempts: attemptsFor('FAILED') });
  const impatient = await scenario.worker({ reporter, maxAttempts: attemptsFor('DEAD') });
  const all: Refused[] = [];
  for (const mark of MARKS)
    for await (const refused of refuseEachWay(mark === 'DEAD' ? impatient : patient, mark)) all.push(refused);
  return all;
}

const ANY_FAULT = 'a mark failed';

/** Only the failures that other passes recorded have earned a report. */
async function demandUnreported(scenario: Scenario, refused: readonly Refused[]): Promise<void> {
  if (!scenario.can('reports')) return;
  const { reports } = await settledReports(scenario.workers);
  const cutShort = refused.map(({ pass }) => pass);
  const earned = failures(scenario.transcript).filter(({ pass }) => !cutShort.includes(pass));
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
        const event = await sendNew(worker, 'retried', { fails: Infinity });
        await awaitRetries(scenario);
        refused.push(await staysClaimedAndThrows(worker, await refuse(worker, event, mark, 'statement')));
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
      const event = await strandNew(worker, 'reclaimed');
      const refused: Refused[] = [];
      for (const mark of ['PUBLISHED', 'FAILED'] as const) {
        await awaitLease(worker);
        refused.push(await staysClaimedAndThrows(worker, await refuse(worker, event, mark, 'statement')));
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
      const { records } = await settledReports(scenario.workers);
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
      for (const mark of ['PUBLISHED', 'FAILED'] as const) {
        const refused = scenario.events.next('refused');
        await worker.append([refused, ...scenario.events.several('same-batch', 2)]);
        await refuseMark(worker, refused, mark, mark === 'FAILED' ? 'commit' : 'statement');
        await deliver(worker, scenario.events.all);
      }
    },
  },
];
