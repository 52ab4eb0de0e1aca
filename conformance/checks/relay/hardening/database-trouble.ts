import { FaultProxy } from '../../../faults/fault-proxy';
import { demand, Mismatch, NotRun } from '../../../harness/check';
import { accept, reject } from '../scenario/scripted-broker';
import type { RelayWorker } from '../scenario/relay-worker';
import type { RelayCheck, Scenario } from '../scenario/scenario';
import { demandFew } from '../judges/judge';
import { leaks } from '../judges/leaks';
import { CODES, shown } from '../judges/reports';
import { deliver } from '../scripts/drain';
import { allowTimeFor, dwell, holdSend, marking, type Mark } from '../scripts/interruptions';

const RECOVERY_MS = 10_000;
const POSTGRES_PORT = 5432;

/** A pool may hand out each dead connection once before it opens a new one. */
async function recover(worker: RelayWorker, after: string): Promise<void> {
  let error: string | undefined;
  let healthyPasses = 0;
  const recovered = await allowTimeFor(async () => {
    ({ error } = await worker.tryPass());
    healthyPasses = error === undefined ? healthyPasses + 1 : 0;
    if (error !== undefined) await dwell();
    return healthyPasses === 3;
  }, RECOVERY_MS);
  if (recovered) return;
  throw new Mismatch({
    expected: `passes to work again after ${after}`,
    observed: `they still threw: ${shown(error)}`,
    fix: 'Replace a connection that has died, as a pool does.',
  });
}

async function terminateConnections(scenario: Scenario): Promise<number> {
  const count = await (await scenario.database.faults()).terminateConnections();
  scenario.fault(`${count} connections are terminated`);
  await dwell();
  return count;
}

async function loseReply(
  scenario: Scenario,
  worker: RelayWorker,
  mark: Mark,
  proxy: FaultProxy,
): Promise<void> {
  const faults = await scenario.database.faults();
  const event = scenario.events.next(mark.toLowerCase());
  await worker.append([event]);
  const open = await holdSend(scenario, worker, event);
  await faults.stall(marking(scenario, mark, [event], 'commit'));
  let ended = false;
  const pass = open.finish(mark === 'PUBLISHED' ? accept : reject).finally(() => (ended = true));
  await allowTimeFor(async () => ended || (await faults.fired()) > 0, 20_000);
  await faults.confirmFired(`no mark ${mark} came to its commit`);
  const dropped = proxy.dropReplies();
  await faults.lift();
  const committed = await allowTimeFor(
    async () => dropped.bytes > 0 && (await scenario.rows()).status(event) === mark,
    20_000,
  );
  proxy.cut();
  proxy.restore();
  if (!committed)
    throw new NotRun(`The fault never fired: the reply to the mark ${mark} did not cross the proxy.`);
  scenario.fault(`the mark ${mark} commits, and its reply is lost`);

  const { after } = await pass;
  await dwell();
  const what = `after the reply to its mark ${mark} was lost`;
  const row = after.of(event);
  demand(
    row?.status === mark && (mark === 'PUBLISHED' || row.attemptCount === 1),
    `row ${event.label} to stay ${mark}, with one attempt, ${what}`,
    after.describe(event),
  );
  const codes = scenario.transcript.reports
    .filter((report) => report.event === event)
    .map(({ fields }) => fields.code);
  const truthful = mark === 'PUBLISHED' ? [] : [CODES[mark]];
  demand(
    codes.every((code, index) => code === truthful[index]),
    `no report of a change that did not happen to ${event.label} ${what}`,
    shown(codes),
  );
  await recover(worker, 'a cut connection');
  if (mark !== 'DEAD') await deliver(scenario, worker, [event]);
}

export const databaseTroubleChecks: RelayCheck[] = [
  {
    id: 'relay/survives-lost-connections',
    level: 'hardening',
    rule: 'The relay survives terminated database connections, when idle and in the middle of a send, and delivers.',
    remedy: 'Handle errors of idle and borrowed connections, and let the pool replace them.',
    async run(scenario) {
      const worker = await scenario.worker({
        batchSize: 1,
        maxAttempts: 20,
        inFlightTimeoutMs: scenario.clock.durations.leaseMs,
      });
      scenario.outlastsLease = true;
      const first = scenario.events.next('after-idle');
      const second = scenario.events.next('mid-send', { on: first });
      await worker.append([first, second]);
      const whenIdle = await terminateConnections(scenario);
      const hold = scenario.broker.hold(second);
      const midSend = hold.arrived.then(async () => {
        const count = await terminateConnections(scenario);
        hold.release(accept);
        return count;
      });
      midSend.catch((error: unknown) => scenario.fail(error));
      scenario.strandings += 2;
      await recover(worker, 'its connections were terminated');
      await deliver(scenario, worker, [first, second]);
      // Zero is right for a relay that keeps no connection open between statements.
      return { summary: `${whenIdle} connections terminated when idle, ${await midSend} during a send` };
    },
  },
  {
    id: 'relay/lost-commit-reply',
    level: 'hardening',
    rule: 'When a mark commits and its reply is lost, nothing is lost, and no change that did not happen is reported.',
    remedy: 'Treat a connection error at commit as unknown: let it through, and write no other status.',
    async run(scenario) {
      const url = new URL(scenario.database.url);
      if (!url.hostname || url.searchParams.has('host'))
        throw new NotRun('This check needs PostgreSQL over TCP.');
      const proxy = await FaultProxy.start({
        host: url.hostname.replace(/^\[|\]$/g, ''),
        port: Number(url.port) || POSTGRES_PORT,
      });
      scenario.afterwards(() => proxy.close());
      url.host = `${proxy.host}:${proxy.port}`;
      const worker = await scenario.worker({}, { databaseUrl: url.href });
      for (const mark of ['PUBLISHED', 'FAILED', 'DEAD'] as const) {
        // A fresh start, because the cut also took any connection that the driver keeps for appends.
        await worker.stop();
        worker.settings = { ...worker.settings, maxAttempts: mark === 'DEAD' ? 1 : 5 };
        await worker.start(url.href);
        await loseReply(scenario, worker, mark, proxy);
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
      const faults = await scenario.database.faults();
      const refuseWrites = (): Promise<void> => faults.refuse({ moments: ['statement'], quoteRow: true });
      const lift = async (write: string): Promise<void> => {
        await faults.confirmFired(`no write was made for the ${write}`);
        await faults.lift();
      };
      scenario.fault('writes fail with an error that quotes the row');
      await refuseWrites();
      await worker.tryAppend([scenario.events.next('refused-append')]);
      await lift('append');

      for (const [answer, maxAttempts] of [
        [accept, 1],
        [reject, 1],
        [reject, 5],
      ] as const) {
        if (maxAttempts !== worker.settings.maxAttempts) await worker.restart({ maxAttempts });
        const event = scenario.events.next('refused-mark');
        await worker.append([event]);
        await refuseWrites();
        await worker.tryPass();
        await faults.lift();
        const open = await holdSend(scenario, worker, event);
        await refuseWrites();
        await open.finish(answer);
        await lift('mark');
      }
      demandFew(leaks(await worker.logLines(), scenario.events.all, 'any log'));
    },
  },
];
