import { hasOutboxCode } from './judges/log-records';
import type { RelayWorker } from './scenario/relay-worker';
import type { RelayCheck } from './scenario/scenario';
import { accept } from './scenario/scripted-broker';
import { awaitLease } from './scripts/drain';
import { withEachBatchSize } from './scripts/in-order';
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
      const event = await worker.commit('E');
      const { after } = await refuseMark(worker, event, 'PUBLISHED', 'statement');
      const status = after.status(event);
      if (status !== 'IN_FLIGHT') return { trait: `becomes-${statusWord(status)}` };
      await runDry(worker);
      const { reports, records } = await settledReports([worker]);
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
      const [survivor, victim] = await scenario.pair(scenario.leased(10));
      const unmarked = await survivor.commit('unmarked');
      await refuseMark(survivor, unmarked, 'PUBLISHED', 'statement');
      await awaitLease(survivor);
      const afterError = await sendsAgain(survivor, [unmarked]);

      const orphan = await victim.commit('orphan');
      await strand(victim, orphan, accept);
      await victim.kill();
      await awaitLease(survivor);
      const afterCrash = await sendsAgain(survivor, [orphan]);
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
      const play = async (worker: RelayWorker): Promise<void> => {
        // Neither is ever delivered, so whichever goes second has overtaken an open row.
        const first = scenario.events.next('first', { fails: Infinity });
        const second = scenario.events.next('second', { on: first, micros: first.micros, fails: Infinity });
        const pair = [first, second];
        await worker.append(pair);
        const offered = (): number => pair.filter((event) => scenario.sendsOf(event).length > 0).length;
        overtaken.push(await passUntil(worker, () => offered() === 2));
        if (offered() === 0) await passThatSends(worker, first);
      };
      await withEachBatchSize(scenario, play, { maxAttempts: 100, retryDelayMs: 600_000 });
      if (overtaken.every(Boolean)) return { trait: 'ungated' };
      return { trait: overtaken.some(Boolean) ? 'partly-gated' : 'gated' };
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
      const event = await worker.commit('unstored');
      const { after } = await passThatSends(worker, event);
      return { trait: statusWord(after.status(event)) };
    },
  },
];
