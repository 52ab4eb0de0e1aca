import { demand } from '../../../harness/check';
import { TryAgain } from '../../../harness/scope';
import { judge } from '../judges/judge';
import { labels } from '../scenario/events';
import type { RelayCheck, Scenario } from '../scenario/scenario';
import { accept, reject } from '../scenario/scripted-broker';
import { awaitLease, deliverDespiteErrors } from '../scripts/drain';
import { holdSend } from '../scripts/interruptions';
import { settledReports } from '../scripts/late-reports';
import { runDry, soon } from '../scripts/passes';

const IDLE_LIMIT_MS = 400;
/** Past the usual limits of patience. */
const VERY_SLOW_MS = 5_500;
const SLOW_SENDS = 3;
const QUEUE = 6;

/** In real time whatever the clock, since a relay's own timers follow no injected one. */
const realLeaseMs = ({ scope }: Scenario): number => 800 * scope.attempt ** 2;

export const slowSendChecks: RelayCheck[] = [
  {
    id: 'relay/very-slow-send',
    level: 'hardening',
    seconds: 6,
    rule: 'A send that has no answer for over five seconds is not taken for delivered, and its payload is not logged.',
    remedy: 'A time-out is a failed send. Warn of a slow one by its event id alone.',
    async run(scenario) {
      const worker = await scenario.worker({ retryDelayMs: 600_000 });
      const event = await worker.commit('slow');
      const open = await holdSend(worker, event);
      await scenario.scope.watch('a mark during an open send', VERY_SLOW_MS);
      const isKept = (await scenario.rows()).isOpen(event);
      await open.finish(isKept ? accept : reject);
      return judge(scenario);
    },
  },
  {
    id: 'relay/slow-backlog',
    level: 'hardening',
    rule: 'One worker whose batch takes longer than the in-flight timeout, with no fault, sends each event once.',
    remedy: 'Renew the claims that wait in your own queue, or leave them out of what you take back.',
    async run(scenario) {
      const leaseMs = realLeaseMs(scenario);
      const worker = await scenario.worker({ maxAttempts: 20, inFlightTimeoutMs: leaseMs });
      scenario.outlastsLease = true;
      const events = scenario.events.several('E', QUEUE);
      const arrivals: number[] = [];
      scenario.broker.beforeEach = () => arrivals.push(performance.now());
      for (const event of events)
        scenario.broker.answer(event, (sent) => sent.nth > 1 || scenario.broker.slowly(leaseMs / 4)(sent));
      await worker.append(events);
      await deliverDespiteErrors(worker, events, 'to a slow broker');
      await runDry(worker);
      const repeated = events.filter((event) => scenario.sendsOf(event).length > 1);
      const steps = arrivals.slice(1, QUEUE).map((at, index) => at - (arrivals[index] ?? at));
      const expected = 'one send of each event, since no fault was injected';
      if (Math.max(...steps) > leaseMs * 0.8)
        scenario.scope.log.stall('one send outlasted the in-flight timeout', 0, QUEUE);
      else demand(repeated.length === 0, expected, `${labels(repeated)} went again`, 'duplicated');
    },
  },
  {
    id: 'relay/overtakes-itself',
    level: 'hardening',
    rule: 'When one worker sends a row again while its first send is open, the late failure of the first changes nothing.',
    remedy: 'Fence each mark by a token of the attempt, not by the name of the worker.',
    async run(scenario) {
      const leaseMs = realLeaseMs(scenario) / 2;
      const worker = await scenario.worker({ maxAttempts: 20, inFlightTimeoutMs: leaseMs });
      scenario.outlastsLease = true;
      const event = scenario.events.next('E');
      const overtaking = scenario.scope.faults.arm('circumstance', 'a second send while the first is open', {
        leftOutSince: 'one worker does not try a row again while its send is open',
      });
      await worker.append([event]);
      const first = await holdSend(worker, event);
      const sentAgain = (): boolean => scenario.sendsOf(event).length > 1;
      const { passes } = scenario.transcript;
      const gaveUp = (): boolean => passes.some(({ sends }) => sends.includes(first.send));
      const moved = (): boolean => gaveUp() || sentAgain();
      const since = scenario.scope.log.position;
      const text = 'a worker that stops waiting for its send';
      const inTime = await scenario.scope.watch(text, leaseMs * 3, moved);
      if (!inTime && scenario.scope.log.stalledSince(since))
        throw new TryAgain('The machine was too slow to tell whether the worker stops waiting for its send.');
      if (gaveUp()) {
        await awaitLease(worker);
        await deliverDespiteErrors(worker, [event], 'while its first send was open');
      }
      overtaking.strike(Number(sentAgain() && first.send.result === 'open'));
      overtaking.confirm();
      const published = async (): Promise<boolean> => (await scenario.rows()).status(event) === 'PUBLISHED';
      await soon(scenario, published);
      const earned = scenario.transcript.reports.length;
      const sends = scenario.sendsOf(event).length;
      await first.finish(reject);
      const { reports } = await settledReports([worker]);
      const what = 'after its first send failed late';
      demand(
        (await published()) && scenario.sendsOf(event).length === sends,
        `row ${event.label} to stay PUBLISHED ${what}`,
        `${(await scenario.rows()).status(event)} after ${scenario.sendsOf(event).length} sends`,
      );
      demand(reports.length === earned, `no report ${what}`, `${reports.length - earned} more`);
    },
  },
  {
    id: 'relay/server-time-limits',
    level: 'hardening',
    rule: 'With sends slower than idle_in_transaction_session_timeout, the outbox drains, and nothing is sent over and over.',
    remedy: 'Hold no transaction open during a send: commit the claim, send, and then mark.',
    async run(scenario) {
      const worker = await scenario.worker(scenario.leased(20));
      scenario.outlastsLease = true;
      const events = await worker.commitSeveral('E', 2);
      await scenario.database.setDefault('idle_in_transaction_session_timeout', `${IDLE_LIMIT_MS}ms`);
      await worker.restart({});
      const { scope, broker } = scenario;
      const when = "under the server's time limit";
      scope.log.fault('database', `ends transactions that idle for ${IDLE_LIMIT_MS} ms`);
      scope.annotate = (finding) => ({ ...finding, expected: `${finding.expected}, ${when}` });
      // The judge allows one repeat for the limit, and one for each stall. Later sends are quick, so that the outbox drains.
      broker.otherwise((sent) => sent.nth > SLOW_SENDS || broker.slowly(IDLE_LIMIT_MS * 1.25)(sent));
      await deliverDespiteErrors(worker, events, when);
      // The limit is not to catch the appends that follow.
      await scenario.database.setDefault('idle_in_transaction_session_timeout', '0');
      await worker.restart({});
    },
  },
];
