import { demand } from '../../../harness/check';
import type { ArmedFault } from '../../../harness/fault-ledger';
import { deferred, eventually } from '../../../support/waiting';
import { accept, reject, type Answer } from '../scenario/scripted-broker';
import { labels, type TestEvent } from '../scenario/events';
import type { RelayWorker } from '../scenario/relay-worker';
import type { RelayCheck, Scenario } from '../scenario/scenario';
import { shown } from '../judges/reports';
import { awaitLease, awaitRetries, drain } from '../scripts/drain';
import { endsUnblocked, holdSend } from '../scripts/interruptions';
import { passUntil, send, sendsAgain } from '../scripts/passes';
import { settledReports } from '../scripts/late-reports';

async function twoWorkers(scenario: Scenario): Promise<[RelayWorker, RelayWorker]> {
  return [await scenario.worker(scenario.leased(20)), await scenario.worker(scenario.leased(20))];
}

const armTakeover = ({ scope }: Scenario): ArmedFault =>
  scope.faults.arm('circumstance', 'a claim that is taken over', {
    leftOutSince: 'no other worker can take a row while its send is open',
  });

interface Takeover {
  /** What becomes of the second worker's send, before the first worker's is answered. */
  readonly successor: 'returns' | 'throws' | 'is held';
  readonly late: Answer;
  readonly maxAttempts: number;
}

const TAKEOVERS: Takeover[] = [
  { successor: 'returns', late: reject, maxAttempts: 20 },
  { successor: 'throws', late: accept, maxAttempts: 20 },
  // The row is IN_FLIGHT again, so a fence on the status alone lets the stale write through.
  { successor: 'is held', late: reject, maxAttempts: 20 },
  { successor: 'returns', late: reject, maxAttempts: 1 },
];

interface Contest {
  event: TestEvent;
  /** How many reports the second worker had earned. */
  earned: number;
  what: string;
}

/** Returns nothing where the second worker did not take the row at all. */
async function takeOver(
  scenario: Scenario,
  stale: RelayWorker,
  fresh: RelayWorker,
  { successor, late }: Takeover,
): Promise<Contest | undefined> {
  const event = scenario.events.next('contested');
  await stale.append([event]);
  const first = await holdSend(scenario, stale, event);
  await awaitLease(scenario, stale);

  const second = scenario.broker.hold(event);
  const successorPasses = sendsAgain(scenario, fresh, [event]);
  await endsUnblocked(scenario, Promise.race([second.arrived, successorPasses]));
  const taken = scenario.sendsOf(event).length > 1;
  if (taken && successor !== 'is held') {
    second.release(successor === 'returns' ? accept : reject);
    await successorPasses;
  }
  const standing = (await scenario.rows()).describe(event);
  await first.finish(late);
  const afterwards = (await scenario.rows()).describe(event);
  second.release(accept);
  await successorPasses;
  if (!taken) return undefined;

  const what = `after the first worker's late send ${late === accept ? 'returned' : 'threw'}`;
  demand(
    afterwards === standing,
    `row ${event.label} to stay ${standing}, as the second worker left it, ${what}`,
    afterwards,
  );
  await drain(scenario, fresh);
  return { event, what, earned: Number(successor === 'throws') };
}

/** Lets the slow worker's claims run out under its first send. Returns how many rows were taken over. */
async function loseBatch(
  scenario: Scenario,
  slow: RelayWorker,
  fresh: RelayWorker,
  events: readonly TestEvent[],
): Promise<number> {
  const gate = deferred<Answer>();
  const held = scenario.broker.holdUntil(gate.promise);
  scenario.broker.otherwise((sent) => (sent.lane === slow.lane ? held(sent) : undefined));
  const { sends } = scenario.transcript;
  const start = sends.length;
  const slowPasses = passUntil(scenario, slow, () => sends.length > start, 'may throw');
  await Promise.race([slowPasses, eventually(() => sends.length > start, 30_000)]);
  if (sends.length === start)
    scenario.giveUpOn(events, 'a committed event to be sent', 'no send in repeated passes');
  await awaitLease(scenario, slow);
  const takeover = passUntil(scenario, fresh, (rows) => events.every((event) => !rows.isOpen(event)));
  await endsUnblocked(scenario, takeover);

  const taken = sends
    .slice(start)
    .filter(({ lane }) => lane === fresh.lane)
    .map(({ event }) => event);
  const earlier = sends.length;
  gate.resolve(accept);
  await Promise.all([slowPasses, takeover]);
  const repeated = events.filter(
    (event) =>
      taken.includes(event) &&
      sends.slice(earlier).some((sent) => sent.event === event && sent.lane === slow.lane),
  );
  demand(
    repeated.length === 0,
    'no send by the first worker of a row that the second had taken over',
    `it went on to send ${labels(repeated)}`,
    'duplicated',
  );
  return taken.length;
}

export const lostClaimChecks: RelayCheck[] = [
  {
    id: 'relay/stale-worker-is-fenced',
    level: 'hardening',
    rule: 'A worker that lost its claim changes nothing and reports nothing.',
    remedy: 'Give each claim a token, require it in every mark, and report only when the mark changed a row.',
    async run(scenario) {
      const [stale, fresh] = await twoWorkers(scenario);
      const takeovers = armTakeover(scenario);
      const contests: Contest[] = [];
      for (const takeover of TAKEOVERS) {
        const { maxAttempts } = takeover;
        if (maxAttempts !== stale.settings.maxAttempts) await stale.restart({ maxAttempts });
        const contest = await takeOver(scenario, stale, fresh, takeover);
        if (contest) contests.push(contest);
      }
      takeovers.strike(contests.length);
      const { reports } = await settledReports(scenario, [stale]);
      for (const { event, earned, what } of contests) {
        const extra = reports.filter((report) => report.event === event)[earned];
        demand(!extra, `no report ${what}`, `a report with code ${shown(extra?.fields.code)}`);
      }
      return { summary: `${contests.length} takeovers` };
    },
  },
  {
    id: 'relay/no-send-on-lost-claim',
    level: 'hardening',
    rule: 'No send starts on a claim that another worker has taken over.',
    remedy: 'Renew or test the claim before each send of a batch, or send the whole batch at once.',
    async run(scenario) {
      const [slow, fresh] = await twoWorkers(scenario);
      const pending = scenario.events.several('E', 10);
      await slow.append(pending);
      const takeovers = armTakeover(scenario);
      takeovers.strike(await loseBatch(scenario, slow, fresh, pending));

      const retried = scenario.events.several('retried', 10);
      scenario.broker.otherwise(reject);
      await slow.append(retried);
      await send(scenario, slow, retried);
      await awaitRetries(scenario);
      takeovers.strike(await loseBatch(scenario, slow, fresh, retried));
      return { summary: `${takeovers.strikes} of 20 rows were taken over` };
    },
  },
  {
    id: 'relay/hung-send-holds-no-lock',
    level: 'hardening',
    rule: 'While one send never returns, other aggregates move, those of its own batch after the timeout.',
    remedy: 'Hold no transaction, row lock or advisory lock while sending.',
    async run(scenario) {
      const [hung, other] = await twoWorkers(scenario);
      const stuck = scenario.events.next('stuck');
      const sameBatch = scenario.events.several('same-batch', 2);
      await hung.append([stuck, ...sameBatch]);
      await holdSend(scenario, hung, stuck);
      const later = scenario.events.next('later');
      const waiting = [...sameBatch, later];
      const work = (async () => {
        await other.append([later]);
        await awaitLease(scenario, hung);
        await awaitRetries(scenario);
        await passUntil(scenario, other, (rows) =>
          waiting.every((event) => rows.status(event) === 'PUBLISHED'),
        );
      })();
      const unblocked = await endsUnblocked(scenario, work, { patient: true });
      const rows = await scenario.rows();
      const left = waiting.filter((event) => rows.status(event) !== 'PUBLISHED');
      demand(
        left.length === 0,
        'other aggregates to be delivered while one send hangs',
        `${labels(left)} did not move${unblocked ? '' : ': the second worker waited on a database lock'}`,
        'stalled',
      );
    },
  },
];
