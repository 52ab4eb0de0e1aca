import { demand } from '../../harness/check';
import { TryAgain } from '../../harness/scope';
import { eachFailure, judge, unless } from './judges/judge';
import { attemptsAreCounted, diesOnLastAttempt, rejectedIsFailed } from './judges/outcomes';
import { isFinal, notBeforeDue } from './judges/sends';
import { seconds } from './scenario/instant';
import type { RowStatus } from './scenario/rows';
import type { RelayCheck, Scenario } from './scenario/scenario';
import { describeFailure, failures } from './scenario/transcript';
import { awaitLease, awaitRetries } from './scripts/drain';
import { runDry, send, sendNew } from './scripts/passes';
import { failInEveryWay, judgeTour, tookEveryPath, tour } from './scripts/tour';

/** Wide, because jitter is the relay's to choose. A constant or a unit mistake lies beyond it. */
const FIRST_DELAY_FACTOR = 4;

const notDueInThePast = eachFailure((failure, { toleranceMs }) => {
  const delayMs = (failure.nextAttemptAt ?? Infinity) - failure.pass.startedAt;
  const expected = `a next_attempt_at that follows ${describeFailure(failure)}`;
  return unless(delayMs + toleranceMs > -1_000, expected, `it lies ${seconds(-delayMs)} before it`);
});

async function demandFinal(scenario: Scenario, status: RowStatus): Promise<void> {
  const worker = await scenario.worker(scenario.leased());
  // More attempts than the row died with, since a claim may test the count and not the status.
  const lenient = await scenario.worker(scenario.leased(10));
  await tour(worker);
  await awaitLease(worker);
  await runDry([worker, lenient]);
  if (scenario.clock.kind === 'injected') await scenario.clock.goPast(scenario.clock.now() + 2 * 3_600_000);
  await runDry([worker, lenient]);
  judge(scenario, isFinal(status), tookEveryPath);
}

export const retryChecks: RelayCheck[] = [
  {
    id: 'relay/retry-not-before-due',
    level: 'required',
    rule: 'A FAILED row is not sent before its next-attempt time.',
    remedy:
      'Claim a FAILED row only when next_attempt_at has passed, and apply the in-flight timeout to IN_FLIGHT rows alone.',
    async run(scenario) {
      const { clock } = scenario;
      const { briefMs, leaseMs } = clock.durations;
      const inFlightTimeoutMs = Math.max(briefMs, leaseMs / 3);
      const worker = await scenario.worker({ maxAttempts: 5, retryDelayMs: leaseMs, inFlightTimeoutMs });
      // Several, because jitter may make one of them due at once.
      const events = await worker.commitSeveral('E', 3, { fails: Infinity });
      let probed = false;
      for (const round of [1, 2]) {
        await send(worker, events);
        await runDry(worker);
        const dueAt = Math.max(...(await scenario.rows()).all.map((row) => row.nextAttemptAt ?? 0));
        const pacedMs = dueAt - clock.now();
        await clock.approach(dueAt);
        await runDry(worker);
        judge(scenario, rejectedIsFailed, notBeforeDue);
        probed ||= pacedMs > clock.toleranceMs;
        if (round === 1) await awaitRetries(scenario);
      }
      if (!probed && clock.kind === 'real')
        throw new TryAgain('The machine was too slow: the rows were due before they could be probed.');
      demand(probed, 'a FAILED row with a next_attempt_at in the future', 'every row was due at once');
    },
  },
  {
    id: 'relay/retry-once-due',
    level: 'required',
    rule: 'A FAILED row is sent again once its next-attempt time has passed, by any worker.',
    remedy: 'Claim FAILED rows whose next_attempt_at has passed, and keep no retry state in memory.',
    async run(scenario) {
      const [first, second] = await scenario.pair({ maxAttempts: 4 });
      const event = await sendNew(first, 'E', { fails: 3 });
      for (const worker of [first, second, first]) {
        judge(scenario, rejectedIsFailed);
        await awaitRetries(scenario);
        await send(worker, [event], 'once its next_attempt_at has passed');
      }
    },
  },
  {
    id: 'relay/retry-delay',
    level: 'required',
    rule: 'The first retry waits about the configured delay, and no next-attempt time lies before its failure.',
    remedy: 'Set next_attempt_at to the time of the failure plus the backoff, starting from retryDelayMs.',
    async run(scenario) {
      const { clock } = scenario;
      const { retryMs } = clock.durations;
      const worker = await scenario.worker({ maxAttempts: 5 });
      const events = await worker.commitSeveral('E', 10, { fails: Infinity });
      await send(worker, events);
      judge(scenario, rejectedIsFailed, notDueInThePast);
      const first = failures(scenario.transcript).filter(({ attempt }) => attempt === 1);
      const longest = Math.max(...first.map(({ nextAttemptAt = 0, pass }) => nextAttemptAt - pass.startedAt));
      const shortest = Math.min(...first.map(({ nextAttemptAt = 0, pass }) => nextAttemptAt - pass.endedAt));
      const expected = `a first delay near the configured ${seconds(retryMs)}`;
      // A relay on a real clock may round to whole seconds.
      const roundingMs = first.every(({ nextAttemptAt = 0 }) => nextAttemptAt % 1000 === 0) ? 1_000 : 0;
      const slackMs = clock.toleranceMs + roundingMs;
      demand(longest + slackMs >= retryMs / FIRST_DELAY_FACTOR, expected, `at most ${seconds(longest)}`);
      demand(shortest - slackMs <= retryMs * FIRST_DELAY_FACTOR, expected, `at least ${seconds(shortest)}`);
      await awaitRetries(scenario);
      await clock.goPast(clock.now() + (clock.kind === 'real' ? 1_100 : retryMs * 10));
      await send(worker, events);
      return judge(scenario, notDueInThePast);
    },
  },
  {
    id: 'relay/dies-on-max-attempts',
    level: 'required',
    rule: 'A row that was never reclaimed dies on exactly its maxAttempts-th failed send.',
    remedy: 'Keep the count in the row, and mark it DEAD when the failed send is number maxAttempts.',
    async run(scenario) {
      const [even, odd] = await scenario.pair({ maxAttempts: 1 });
      for (const maxAttempts of [1, 2, 4]) {
        if (maxAttempts > 1) for (const worker of scenario.workers) await worker.restart({ maxAttempts });
        const event = await even.commit(`max-${maxAttempts}`, { fails: Infinity });
        for (let attempt = 1; attempt <= maxAttempts; attempt += 1) {
          await awaitRetries(scenario);
          await send(attempt % 2 ? odd : even, [event], `for attempt ${attempt} of ${maxAttempts}`);
          judge(scenario, rejectedIsFailed, diesOnLastAttempt);
        }
      }
    },
  },
  {
    id: 'relay/any-error-is-a-failure',
    level: 'required',
    rule: 'Whatever its error says, a failed send uses one attempt: none counts as delivered, and none kills a row early.',
    remedy: 'Treat every error of a send alike. After a timeout, the broker may hold nothing.',
    async run(scenario) {
      const worker = await scenario.worker({ maxAttempts: 2 });
      await failInEveryWay(worker);
      return judge(scenario, rejectedIsFailed, diesOnLastAttempt, attemptsAreCounted);
    },
  },
  {
    id: 'relay/attempt-count',
    level: 'required',
    rule: 'After its n-th failed send, a row that was never reclaimed has attempt count n.',
    remedy: 'Count each attempt once, at the claim or at the failure, on the dead-letter path too.',
    run: (scenario) => judgeTour(scenario, [attemptsAreCounted]),
  },
  {
    id: 'relay/published-is-final',
    level: 'required',
    rule: 'A PUBLISHED row is never claimed again.',
    remedy: 'Test the status in every branch of the claim, the one for expired claims too.',
    run: (scenario) => demandFinal(scenario, 'PUBLISHED'),
  },
  {
    id: 'relay/dead-is-final',
    level: 'required',
    rule: 'A DEAD row is never claimed again.',
    remedy: 'Test the status in every branch of the claim. An attempt count is no substitute.',
    run: (scenario) => demandFinal(scenario, 'DEAD'),
  },
];
