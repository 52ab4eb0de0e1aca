import { demand } from '../../harness/check';
import { capabilities } from './scenario/needs';
import type { RelayCheck } from './scenario/scenario';
import { encodingOf } from '../../harness/encoding-of';
import { statusWord, TRAIT_REMEDY } from './r0-traits';
import { awaitLease } from './scripts/drain';
import { marking, strand } from './scripts/interruptions';
import { passThatSends, send, sendsAgain } from './scripts/passes';

export const openTraitChecks: RelayCheck[] = [
  {
    id: 'relay/dead-blocks-aggregate',
    level: 'trait',
    rule: 'Whether the rows behind a DEAD row are sent (releases) or held (blocks).',
    remedy: TRAIT_REMEDY,
    async run(scenario) {
      const worker = await scenario.worker({ maxAttempts: 1 });
      const doomed = scenario.events.next('doomed');
      const follower = scenario.events.next('follower', { on: doomed });
      scenario.broker.fail(doomed);
      await worker.append([doomed]);
      const { after } = await passThatSends(scenario, worker, doomed);
      demand(
        after.status(doomed) === 'DEAD',
        `row ${doomed.label} to be DEAD after its only attempt`,
        after.status(doomed),
      );
      await worker.append([follower]);
      return { trait: (await sendsAgain(scenario, worker, [follower])) ? 'releases' : 'blocks' };
    },
  },
  {
    id: 'relay/reclaim-counts-as-attempt',
    level: 'trait',
    rule: 'Whether a claim that ran out uses up an attempt (counts) or not (does-not-count).',
    remedy: TRAIT_REMEDY,
    async run(scenario) {
      const worker = await scenario.worker({ ...scenario.leased(10), retryDelayMs: 600_000 });
      const event = scenario.events.next('E');
      scenario.broker.fail(event);
      await worker.append([event]);
      await strand(scenario, worker, event);
      await awaitLease(scenario, worker);
      await send(scenario, worker, [event], 'after the in-flight timeout');
      const count = (await scenario.rows()).of(event)?.attemptCount ?? 0;
      return { trait: count > 1 ? 'counts' : 'does-not-count' };
    },
  },
  {
    id: 'relay/rest-of-batch',
    level: 'trait',
    rule: 'What becomes of the rest of a batch after a store error: sent, left-in-flight or left-pending.',
    remedy: TRAIT_REMEDY,
    async run(scenario) {
      const worker = await scenario.worker();
      const faults = await scenario.writeFaults();
      const events = scenario.events.several('E', 3);
      await worker.append(events);
      await faults.refuse(marking('PUBLISHED', events, 'statement'), 'a refused mark PUBLISHED', {
        hint: 'No write marked a row PUBLISHED.',
      });
      for (let passes = 0; passes < 4 && scenario.transcript.sends.length === 0; passes += 1)
        await worker.tryPass();
      demand(
        scenario.transcript.sends.length > 0,
        'a committed event to be sent',
        'no send in repeated passes',
      );
      const rows = await scenario.rows();
      const unsent = events.filter((event) => scenario.sendsOf(event).length === 0);
      const fates = new Set(unsent.map((event) => `left-${statusWord(rows.status(event))}`));
      return { trait: [...fates].sort().join('-or-') || 'sent' };
    },
  },
  {
    id: 'relay/broker-error-text-in-log',
    level: 'trait',
    rule: 'Whether payload text that a broker quotes in its error reaches the log through the cause (reaches-log) or not (withheld).',
    remedy: TRAIT_REMEDY,
    needs: capabilities('failure-log'),
    async run(scenario) {
      const worker = await scenario.worker({ reporter: 'production' });
      const event = scenario.events.next('quoted');
      scenario.broker.fail(event, Infinity, `invalid record ${event.payload}`);
      await worker.append([event]);
      await send(scenario, worker, [event]);
      return {
        trait: encodingOf(event.marker, (await worker.logLines()).join('\n')) ? 'reaches-log' : 'withheld',
      };
    },
  },
];
