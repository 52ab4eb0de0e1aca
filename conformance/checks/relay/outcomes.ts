import { demand, LeftOut } from '../../harness/check';
import { judge } from './judges/judge';
import {
  claimsAreSettled,
  givesOutcomes,
  OUTCOME_TABLE,
  outcomesMatchRows,
  rejectedIsFailed,
  returnedIsPublished,
} from './judges/outcomes';
import { oneReportFor } from './judges/reports';
import { capabilities } from './scenario/needs';
import type { RelayCheck, Scenario } from './scenario/scenario';
import { reject } from './scenario/scripted-broker';
import type { Failure } from './scenario/transcript';
import { holdSend } from './scripts/interruptions';
import { passUntil } from './scripts/passes';
import { awaitReports, judgeTour } from './scripts/tour';

const SLOW_SEND_MS = 1_000;

/** A batch in which the first, third and last sends throw. */
async function failInMixedBatch(scenario: Scenario, status: Failure['status']): Promise<void> {
  const worker = await scenario.worker({ maxAttempts: status === 'DEAD' ? 1 : 3, retryDelayMs: 600_000 });
  const events = scenario.events.several('E', 5);
  for (const event of events.filter((_, index) => index % 2 === 0)) scenario.broker.fail(event, Infinity);
  await worker.append(events);
  await passUntil(worker, (rows) => events.every((event) => rows.status(event) !== 'PENDING'));
  judge(scenario, ...OUTCOME_TABLE);
  for (const event of events)
    demand(scenario.sendsOf(event).length > 0, `the pass to go on to ${event.label}`, 'it was never sent');
}

function failedSend(name: string, status: Failure['status'], when: string): RelayCheck {
  const comparison = status === 'DEAD' ? '>=' : '<';
  return {
    id: `relay/${name}`,
    level: 'required',
    rule: `A send that throws ${when} leaves its row ${status}, with that outcome, and the pass goes on.`,
    remedy: `Catch the error of each send, mark the row ${status} when attempt ${comparison} maxAttempts (the first is 1), and go on.`,
    run: (scenario) => failInMixedBatch(scenario, status),
  };
}

function throwingReporter(name: string, status: Failure['status']): RelayCheck {
  return {
    id: `relay/reporter-error-on-${name}`,
    level: 'required',
    rule: `When the reporter throws, the row stays ${status}, the outcome is the same, and the pass goes on.`,
    remedy: 'Contain every error of the reporter, an asynchronous one too, after the mark has committed.',
    needs: capabilities('reports'),
    async run(scenario) {
      scenario.breakReporter();
      await failInMixedBatch(scenario, status);
      await awaitReports(scenario);
      // A rejection that nobody handles ends the process a moment later.
      for (const worker of scenario.workers) await worker.pass();
      return judge(scenario, oneReportFor(status));
    },
  };
}

export const outcomeChecks: RelayCheck[] = [
  {
    id: 'relay/returned-send-is-published',
    level: 'required',
    rule: 'A row is PUBLISHED when, and only when, a send of it has returned.',
    remedy: 'Mark the row PUBLISHED after the send returns, whatever status it was claimed from.',
    run: (scenario) => judgeTour(scenario, [returnedIsPublished], { reclaims: true }),
  },
  {
    id: 'relay/waits-for-send',
    level: 'required',
    rule: 'A row is not marked PUBLISHED while its send is still open.',
    remedy: 'Wait for the send to return or throw. Running out of patience is a failure, not a success.',
    async run(scenario) {
      const worker = await scenario.worker({ retryDelayMs: 600_000 });
      const event = await worker.commit('slow');
      const open = await holdSend(worker, event);
      await scenario.scope.watch('a mark during an open send', SLOW_SEND_MS);
      const status = (await scenario.rows()).status(event);
      const { after } = await open.finish(reject);
      const expected = `row ${event.label} not to be PUBLISHED while its send had no answer`;
      demand(status !== 'PUBLISHED', expected, status);
      after.demand(event, 'be', 'FAILED', 'after its slow send threw');
    },
  },
  {
    id: 'relay/outcomes-match-rows',
    level: 'required',
    rule: 'A pass publishes each row that it claims, and returns one outcome for each: the status that it left.',
    remedy: 'Return PUBLISHED, FAILED or DEAD for each claimed row, from the write that committed.',
    async run(scenario) {
      const judges = [outcomesMatchRows, claimsAreSettled, rejectedIsFailed];
      const seen = await judgeTour(scenario, judges, { reclaims: true });
      if (!givesOutcomes(scenario.transcript)) throw new LeftOut('runOnce returns no outcomes');
      return seen;
    },
  },
  failedSend('failed-send-is-failed', 'FAILED', 'with attempts left'),
  failedSend('last-failed-send-is-dead', 'DEAD', 'with no attempt left'),
  throwingReporter('retry', 'FAILED'),
  throwingReporter('dead-letter', 'DEAD'),
];
