import { accept } from './scenario/scripted-broker';
import type { RelayCheck } from './scenario/scenario';
import { hasOutboxCode } from './judges/log-records';
import { withEachBatchSize } from './scripts/in-order';
import { awaitLease } from './scripts/drain';
import { refuseMark, strand } from './scripts/interruptions';
import { settledReports } from './scripts/late-reports';
import { passThatSends, passUntil, runDry, sendsAgain } from './scripts/passes';

export const TRAIT_REMEDY = 'If the change is intended, accept it with --update-baseline.';

export function statusWord(status: string): string {
  return status.toLowerCase().replace(/[_ ]/, '-');
}

export const r0TraitChecks: RelayCheck[] = [
  {
    id: 'r0/mark-failure',
    level: 'trait',
    r0: 'stays-in-flight',
    rule: 'When the mark after a returned send fails, the row stays IN_FLIGHT until the timeout, unreported.',
    remedy: 'The outcome table requires this too: see relay/mark-published-fails.',
    async run(scenario) {
      const worker = await scenario.worker();
      const event = scenario.events.next('E');
      await worker.append([event]);
      const status = (await refuseMark(scenario, worker, event, 'PUBLISHED', 'statement')).after.status(
        event,
      );
      if (status !== 'IN_FLIGHT') return { trait: `becomes-${statusWord(status)}` };
      await runDry(scenario, worker);
      const { reports, records } = await settledReports(scenario, [worker]);
      if ((await scenario.rows()).status(event) !== 'IN_FLIGHT') return { trait: 'settled-before-timeout' };
      const logged = records.some((record) => hasOutboxCode(record) && record.fields.has('runbook_link'));
      return { trait: logged || reports.length > 0 ? 'reported' : 'stays-in-flight' };
    },
  },
  {
    id: 'r0/duplicate-window',
    level: 'trait',
    r0: 'republishes',
    rule: 'After a send returns and the mark fails or the worker dies, the same event is sent again on reclaim.',
    remedy: `Consumers must tolerate duplicates: see docs/consumer.md. ${TRAIT_REMEDY}`,
    async run(scenario) {
      const settings = scenario.leased(10);
      const survivor = await scenario.worker(settings);
      const victim = await scenario.worker(settings);
      const unmarked = scenario.events.next('unmarked');
      await survivor.append([unmarked]);
      await refuseMark(scenario, survivor, unmarked, 'PUBLISHED', 'statement');
      await awaitLease(scenario, survivor);
      const afterError = await sendsAgain(scenario, survivor, [unmarked]);

      const orphan = scenario.events.next('orphan');
      await victim.append([orphan]);
      await strand(scenario, victim, orphan, accept);
      await victim.kill();
      await awaitLease(scenario, survivor);
      const afterCrash = await sendsAgain(scenario, survivor, [orphan]);
      if (afterError === afterCrash) return { trait: afterError ? 'republishes' : 'does-not-republish' };
      return { trait: afterCrash ? 'republishes-only-after-crash' : 'republishes-only-after-error' };
    },
  },
  {
    id: 'r0/timestamp-ties',
    level: 'trait',
    r0: 'ungated',
    rule: 'Rows of one aggregate with equal occurred_at do not hold each other back, so one can overtake the other.',
    remedy: TRAIT_REMEDY,
    async run(scenario) {
      const overtaken: boolean[] = [];
      await withEachBatchSize(
        scenario,
        async (worker) => {
          const first = scenario.events.next('first');
          const pair = [first, scenario.events.next('second', { on: first, micros: first.micros })];
          // Neither is ever delivered, so whichever goes second has overtaken an open row.
          for (const event of pair) scenario.broker.fail(event);
          await worker.append(pair);
          const offered = (): number => pair.filter((event) => scenario.sendsOf(event).length > 0).length;
          overtaken.push(await passUntil(scenario, worker, () => offered() === 2));
          if (offered() === 0) await passThatSends(scenario, worker, first);
        },
        { maxAttempts: 100, retryDelayMs: 600_000 },
      );
      return {
        trait: overtaken.every(Boolean) ? 'ungated' : overtaken.some(Boolean) ? 'partly-gated' : 'gated',
      };
    },
  },
  {
    id: 'r0/void-return',
    level: 'trait',
    r0: 'published',
    rule: 'A send that returns is marked PUBLISHED although the broker may hold nothing.',
    remedy: `The adapter decides whether events are lost, so certify it. ${TRAIT_REMEDY}`,
    async run(scenario) {
      const worker = await scenario.worker();
      const event = scenario.events.next('unstored');
      await worker.append([event]);
      const { after } = await passThatSends(scenario, worker, event);
      return { trait: statusWord(after.status(event)) };
    },
  },
];
