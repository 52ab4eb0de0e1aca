import { demand } from '../../../harness/check';
import { labels } from '../scenario/events';
import { seconds } from '../scenario/instant';
import type { RelayCheck } from '../scenario/scenario';
import { awaitRetries, drain } from '../scripts/drain';
import { strand } from '../scripts/interruptions';
import { send } from '../scripts/passes';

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
      const poison = scenario.events.several('poison', 2);
      for (const event of poison) scenario.broker.fail(event);
      await worker.append(poison);
      let unpaced = 0;
      for (let round = 1; round <= POISON_ROUNDS[clock.kind]; round += 1) {
        const startedAt = clock.now();
        await send(scenario, worker, poison, `for attempt ${round}`);
        const rows = await scenario.rows();
        const delayMs = Math.max(...poison.map((event) => rows.of(event)?.nextAttemptAt ?? 0)) - startedAt;
        // Jitter may give a short delay once. An overflow gives none, round after round.
        unpaced = delayMs > clock.durations.retryMs / 100 ? 0 : unpaced + 1;
        demand(
          unpaced < 2,
          `a pause before attempt ${round + 1} of ${labels(poison)}`,
          `a delay of ${seconds(delayMs)}`,
          'wasteful',
        );
        if (round <= 3) {
          const good = scenario.events.next('good');
          await worker.append([good]);
          await send(scenario, worker, [good], 'behind a full batch that always fails');
        }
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
      const event = scenario.events.next('poison');
      scenario.broker.fail(event);
      await worker.append([event]);
      await strand(scenario, worker, event);
      await drain(scenario, worker);
      const rows = await scenario.rows();
      demand(
        rows.status(event) === 'DEAD',
        `row ${event.label} to die with maxAttempts 1`,
        rows.describe(event),
      );
    },
  },
];
