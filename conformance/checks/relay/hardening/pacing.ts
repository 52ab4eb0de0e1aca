import { demand } from '../../../harness/check';
import { labels } from '../scenario/events';
import { seconds } from '../scenario/instant';
import type { RelayCheck } from '../scenario/scenario';
import { awaitRetries, drain } from '../scripts/drain';
import { strandNew } from '../scripts/interruptions';
import { send, sendNew } from '../scripts/passes';

/** Enough for a doubling delay to overflow 64 bits. */
const POISON_ROUNDS = { injected: 66, real: 2 };
const LONGEST_FOLLOWED_DELAY_MS = 30 * 86_400_000;

export const pacingChecks: RelayCheck[] = [
  {
    id: 'relay/poison-does-not-starve',
    level: 'hardening',
    rule: 'A full batch that always fails does not keep a good event back, and its retries stay paced.',
    remedy: 'Leave rows that are not due out of the batch, and cap the backoff before it can overflow.',
    async run(scenario) {
      const { clock } = scenario;
      const worker = await scenario.worker({ batchSize: 2, maxAttempts: 1_000 });
      const poison = await worker.commitSeveral('poison', 2, { fails: Infinity });
      let unpaced = 0;
      for (let round = 1; round <= POISON_ROUNDS[clock.kind]; round += 1) {
        const startedAt = clock.now();
        await send(worker, poison, `for attempt ${round}`);
        const rows = await scenario.rows();
        const delayMs = Math.max(...poison.map((event) => rows.of(event)?.nextAttemptAt ?? 0)) - startedAt;
        // Jitter may give a short delay once. An overflow gives none, round after round.
        unpaced = delayMs > clock.durations.retryMs / 100 ? 0 : unpaced + 1;
        const expected = `a pause before attempt ${round + 1} of ${labels(poison)}`;
        demand(unpaced < 2, expected, `a delay of ${seconds(delayMs)}`, 'wasteful');
        if (round <= 3) await sendNew(worker, 'good', { when: 'behind a full batch that always fails' });
        if (delayMs > LONGEST_FOLLOWED_DELAY_MS) break;
        await awaitRetries(scenario);
      }
    },
  },
  {
    id: 'relay/reclaimed-row-still-dies',
    level: 'hardening',
    rule: 'A row that was reclaimed on its last attempt, and keeps failing, dies.',
    remedy: 'Test the attempt count with >=, since a reclaim can carry it past maxAttempts.',
    async run(scenario) {
      const worker = await scenario.worker(scenario.leased(1));
      const event = await strandNew(worker, 'poison', { fails: Infinity });
      await drain(worker);
      const rows = await scenario.rows();
      const expected = `row ${event.label} to die with maxAttempts 1`;
      demand(rows.status(event) === 'DEAD', expected, rows.describe(event));
    },
  },
];
