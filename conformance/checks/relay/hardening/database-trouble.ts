import type { PostgresProxy } from '../../../faults/postgres/postgres-proxy';
import { demand } from '../../../harness/check';
import { impose } from '../../../harness/wire-faults';
import { judgeLog, noLeak } from '../judges/logs';
import { CODES, shown } from '../judges/notices';
import type { TestEvent } from '../scenario/events';
import type { RelayWorker } from '../scenario/relay-worker';
import type { RelayCheck, Scenario } from '../scenario/scenario';
import { accept, reject } from '../scenario/scripted-broker';
import { HOLDS_NO_CONNECTION, proxiedWorker, recover } from '../scripts/connections';
import { deliver } from '../scripts/drain';
import { holdSend, MARKS, stallMark, whileRunning, type Mark } from '../scripts/interruptions';
import { settledReports } from '../scripts/late-reports';

const CRASH_MS = 100;

async function terminateConnections(scenario: Scenario, proxy: PostgresProxy, when: string): Promise<number> {
  const fault = scenario.scope.faults.arm('terminate', `the termination of connections ${when}`, {
    group: 'terminations',
    leftOutSince: HOLDS_NO_CONNECTION,
  });
  fault.strike(proxy.terminate());
  await scenario.scope.watch('a crash on a lost connection', CRASH_MS);
  return fault.strikes;
}

const afterLoss = (mark: Mark): string => `after the reply to its mark ${mark} was lost`;

async function loseReply(worker: RelayWorker, mark: Mark, proxy: PostgresProxy): Promise<TestEvent> {
  const { scenario } = worker;
  const event = await worker.commit(mark.toLowerCase());
  const { stall, pass } = await stallMark(worker, event, mark);
  stall.confirm();
  let committed = false;
  const loss = impose(scenario.scope, proxy, 'drop-replies', `a lost reply to the mark ${mark}`, {
    evidence: () => committed,
    hint: 'The reply did not cross the proxy.',
  });
  await scenario.database.liftWriteFaults();
  const isMarked = async (): Promise<boolean> => (await scenario.rows()).status(event) === mark;
  await whileRunning(pass, async () => (committed = loss.effect.bytes > 0 && (await isMarked())));
  proxy.cut();
  proxy.restore();
  loss.confirm();

  const { after } = await pass;
  const row = after.of(event);
  const expected = `row ${event.label} to stay ${mark}, with one attempt, ${afterLoss(mark)}`;
  const observed = after.describe(event);
  demand(row?.status === mark && (mark === 'PUBLISHED' || row.attemptCount === 1), expected, observed);
  await recover(worker, 'a cut connection');
  if (mark !== 'DEAD') await deliver(worker, [event]);
  return event;
}

export const databaseTroubleChecks: RelayCheck[] = [
  {
    id: 'relay/survives-lost-connections',
    level: 'hardening',
    rule: 'The relay survives terminated database connections, when idle and in the middle of a send, and delivers.',
    remedy: 'Handle errors of idle and borrowed connections, and let the pool replace them.',
    async run(scenario) {
      const { worker, proxy } = await proxiedWorker(scenario, { ...scenario.leased(20), batchSize: 1 });
      const first = scenario.events.next('after-idle');
      const second = scenario.events.next('mid-send', { on: first });
      await worker.append([first, second]);
      // By its reply, a connection that the append has closed is gone.
      await worker.logLines();
      const whenIdle = await terminateConnections(scenario, proxy, 'when idle');
      const hold = scenario.broker.hold(second);
      const midSend = hold.arrived.then(async () => {
        const count = await terminateConnections(scenario, proxy, 'during a send');
        hold.release(accept);
        return count;
      });
      midSend.catch((error: unknown) => scenario.fail(error));
      scenario.strandings += 2;
      await recover(worker, 'its connections were terminated');
      await deliver(worker, [first, second]);
      return { summary: `${whenIdle} connections terminated when idle, ${await midSend} during a send` };
    },
  },
  {
    id: 'relay/lost-commit-reply',
    level: 'hardening',
    rule: 'When a mark commits and its reply is lost, nothing is lost, and no change that did not happen is reported.',
    remedy: 'Treat a connection error at commit as unknown: let it through, and write no other status.',
    async run(scenario) {
      const { worker, proxy } = await proxiedWorker(scenario);
      const lost = new Map<Mark, TestEvent>();
      for (const mark of MARKS) {
        // A fresh start, because the cut also took any connection that the driver keeps for appends.
        await worker.restart({ maxAttempts: mark === 'DEAD' ? 1 : 5 });
        lost.set(mark, await loseReply(worker, mark, proxy));
      }
      await worker.restart({});
      const { reports } = await settledReports([worker]);
      for (const [mark, event] of lost) {
        const codes = reports.filter((report) => report.event === event).map(({ fields }) => fields.code);
        const truthful = mark === 'PUBLISHED' ? [] : [CODES[mark]];
        const isTrue = codes.every((code, index) => code === truthful[index]);
        const expected = `no report of a change that did not happen to ${event.label} ${afterLoss(mark)}`;
        demand(isTrue, expected, shown(codes));
      }
    },
  },
  {
    id: 'relay/database-error-has-no-payload',
    level: 'hardening',
    rule: 'When a failed write quotes its row or its parameters, the payload reaches no log.',
    remedy:
      "Keep the database error's code and message, and drop its detail, query and parameters before anything logs it.",
    async run(scenario) {
      const worker = await scenario.worker({ reporter: 'production', maxAttempts: 1 });
      const faults = await scenario.writeFaults();
      const refuse = (write: string): Promise<unknown> =>
        faults.refuse({ moments: ['statement'], quoteRow: true }, `a refused ${write} that quotes its row`, {
          hint: `No write was made for the ${write}.`,
          group: write === 'claim' ? 'claims' : undefined,
        });
      await refuse('append');
      await worker.tryAppend([scenario.events.next('refused-append')]);
      await faults.lift();

      for (const mark of MARKS) {
        const maxAttempts = mark === 'FAILED' ? 5 : 1;
        if (maxAttempts !== worker.settings.maxAttempts) await worker.restart({ maxAttempts });
        const event = await worker.commit('refused-mark');
        await refuse('claim');
        await worker.tryPass();
        await faults.lift();
        const open = await holdSend(worker, event);
        await refuse('mark');
        await open.finish(mark === 'PUBLISHED' ? accept : reject);
        await faults.lift();
      }
      await judgeLog(worker, [noLeak]);
    },
  },
];
