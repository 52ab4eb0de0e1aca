import { demand } from '../../../harness/check';
import type { ArmedFault } from '../../../harness/fault-ledger';
import { deferred, eventually } from '../../../support/waiting';
import { shown } from '../judges/notices';
import { labels, type TestEvent } from '../scenario/events';
import type { RelayWorker } from '../scenario/relay-worker';
import type { Rows } from '../scenario/rows';
import type { RelayCheck, Scenario } from '../scenario/scenario';
import { accept, reject, type Answer } from '../scenario/scripted-broker';
import { ofEvents } from '../scenario/transcript';
import { awaitLease, awaitRetries, drain } from '../scripts/drain';
import { endsUnblocked, holdSend } from '../scripts/interruptions';
import { settledReports } from '../scripts/late-reports';
import { passUntil, send, sendsAgain } from '../scripts/passes';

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

/** Returns nothing where the second worker did not take the row, and otherwise how many reports that one earned. */
async function takeOver(stale: RelayWorker, fresh: RelayWorker, { successor, late }: Takeover) {
  const { scenario } = stale;
  const event = await stale.commit('contested');
  const first = await holdSend(stale, event);
  await awaitLease(stale);

  const second = scenario.broker.hold(event);
  const successorPasses = sendsAgain(fresh, [event]);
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
  const expected = `row ${event.label} to stay ${standing}, as the second worker left it, ${what}`;
  demand(afterwards === standing, expected, afterwards);
  await drain(fresh);
  return { event, what, earned: Number(successor === 'throws') };
}

/** Lets the slow worker's claims run out under its first send. Returns how many rows were taken over. */
async function loseBatch(slow: RelayWorker, fresh: RelayWorker, events: TestEvent[]): Promise<number> {
  const { scenario } = slow;
  const gate = deferred<Answer>();
  const held = scenario.broker.holdUntil(gate.promise);
  scenario.broker.otherwise((sent) => (sent.lane === slow.lane ? held(sent) : undefined));
  const { sends } = scenario.transcript;
  const start = sends.length;
  const slowPasses = passUntil(slow, () => sends.length > start, 'may throw');
  await Promise.race([slowPasses, eventually(() => sends.length > start, 30_000)]);
  if (sends.length === start)
    scenario.giveUpOn(events, 'a committed event to be sent', 'no send in repeated passes');
  await awaitLease(slow);
  const takeover = passUntil(fresh, (rows) => events.every((event) => !rows.isOpen(event)));
  await endsUnblocked(scenario, takeover);

  const sentBy = ({ lane }: RelayWorker, from: number): TestEvent[] =>
    ofEvents(sends.slice(from)).flatMap((sent) => (sent.lane === lane ? [sent.event] : []));
  const [taken, earlier] = [sentBy(fresh, start), sends.length];
  gate.resolve(accept);
  await Promise.all([slowPasses, takeover]);
  const repeated = sentBy(slow, earlier).filter((event) => taken.includes(event));
  const expected = 'no send by the first worker of a row that the second had taken over';
  demand(repeated.length === 0, expected, `it went on to send ${labels(repeated)}`, 'duplicated');
  return taken.length;
}

export const lostClaimChecks: RelayCheck[] = [
  {
    id: 'relay/stale-worker-is-fenced',
    level: 'hardening',
    rule: 'A worker that lost its claim changes nothing and reports nothing.',
    remedy: 'Give each claim a token, require it in every mark, and report only when the mark changed a row.',
    async run(scenario) {
      const [stale, fresh] = await scenario.pair(scenario.leased(20));
      const takeovers = armTakeover(scenario);
      const contests = [];
      for (const takeover of TAKEOVERS) {
        const { maxAttempts } = takeover;
        if (maxAttempts !== stale.settings.maxAttempts) await stale.restart({ maxAttempts });
        const contest = await takeOver(stale, fresh, takeover);
        if (contest) contests.push(contest);
      }
      takeovers.strike(contests.length);
      const { reports } = await settledReports([stale]);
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
      const [slow, fresh] = await scenario.pair(scenario.leased(20));
      const pending = await slow.commitSeveral('E', 10);
      const takeovers = armTakeover(scenario);
      takeovers.strike(await loseBatch(slow, fresh, pending));

      scenario.broker.otherwise(reject);
      const retried = await slow.commitSeveral('retried', 10);
      await send(slow, retried);
      await awaitRetries(scenario);
      takeovers.strike(await loseBatch(slow, fresh, retried));
      return { summary: `${takeovers.strikes} of 20 rows were taken over` };
    },
  },
  {
    id: 'relay/hung-send-holds-no-lock',
    level: 'hardening',
    rule: 'While one send never returns, other aggregates move, those of its own batch after the timeout.',
    remedy: 'Hold no transaction, row lock or advisory lock while sending.',
    async run(scenario) {
      const [hung, other] = await scenario.pair(scenario.leased(20));
      const stuck = scenario.events.next('stuck');
      const sameBatch = scenario.events.several('same-batch', 2);
      await hung.append([stuck, ...sameBatch]);
      await holdSend(hung, stuck);
      const later = scenario.events.next('later');
      const left = (rows: Rows): TestEvent[] =>
        [...sameBatch, later].filter((event) => rows.status(event) !== 'PUBLISHED');
      const work = (async () => {
        await other.append([later]);
        await awaitLease(hung);
        await awaitRetries(scenario);
        await passUntil(other, (rows) => left(rows).length === 0);
      })();
      const unblocked = await endsUnblocked(scenario, work, { patient: true });
      const unmoved = labels(left(await scenario.rows()));
      const observed = `${unmoved} did not move${unblocked ? '' : ': the second worker waited on a database lock'}`;
      demand(!unmoved, 'other aggregates to be delivered while one send hangs', observed, 'stalled');
    },
  },
];
