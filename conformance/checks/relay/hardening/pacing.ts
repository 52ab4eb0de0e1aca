import { demand } from '../../../harness/check';
import { TryAgain } from '../../../harness/scope';
import { labels } from '../scenario/events';
import { seconds } from '../scenario/instant';
import type { RelayCheck, Scenario } from '../scenario/scenario';
import { judge } from '../judges/judge';
import { leaseRespected } from '../judges/sends';
import { awaitLease, awaitRetries, drain } from '../scripts/drain';
import { strand } from '../scripts/interruptions';
import { runDry, send } from '../scripts/passes';

/** Enough for a doubling delay to overflow 64 bits. */
const POISON_ROUNDS = { injected: 66, real: 2 };
const LONGEST_FOLLOWED_DELAY_MS = 30 * 86_400_000;

const EAST = 'Pacific/Kiritimati';
const WEST = 'Pacific/Pago_Pago';

/** Judged by sends alone: `rowsQuery` may show a local time that only the relay reads correctly. */
async function keepsLengths(scenario: Scenario, processZone: string, databaseZone: string): Promise<void> {
  const { clock } = scenario;
  const { leaseMs } = clock.durations;
  const retryDelayMs = leaseMs / 2;
  const zones = `with the process in ${processZone} and the database in ${databaseZone}`;
  await scenario.database.setDefault('timezone', databaseZone);
  const worker = await scenario.worker(
    { maxAttempts: 20, retryDelayMs, inFlightTimeoutMs: leaseMs },
    { env: { TZ: processZone } },
  );
  const failing = scenario.events.several('retried', 6);
  for (const event of failing) scenario.broker.fail(event, 1);
  await worker.append(failing);
  const failedFrom = clock.now();
  await send(scenario, worker, failing, zones);
  const failedBy = clock.now();
  await runDry(scenario, worker);
  if (failing.every((event) => scenario.sendsOf(event).length > 1)) {
    const waitedMs = clock.now() - failedFrom;
    if (waitedMs > retryDelayMs / 4)
      throw new TryAgain('The machine was too slow: the retries were due before they could be probed.');
    demand(
      false,
      `a retry delay near ${seconds(retryDelayMs)} ${zones}`,
      `every row was sent again within ${seconds(waitedMs)}`,
    );
  }
  await clock.goPast(failedBy + retryDelayMs * (clock.kind === 'real' ? 2 : 4));
  const unsent = failing.filter((event) => scenario.sendsOf(event).length === 1);
  await send(scenario, worker, unsent, `well after the retry delay ${zones}`);

  const stranded = scenario.events.next('stranded');
  await worker.append([stranded]);
  await strand(scenario, worker, stranded);
  await runDry(scenario, worker);
  judge(scenario, leaseRespected);
  await awaitLease(scenario, worker);
  if (scenario.sendsOf(stranded).length === 1)
    await send(scenario, worker, [stranded], `after the in-flight timeout ${zones}`);
}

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
      const worker = await scenario.worker({
        maxAttempts: 1,
        inFlightTimeoutMs: scenario.clock.durations.leaseMs,
      });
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
  {
    id: 'relay/time-zones',
    level: 'hardening',
    rule: 'Delays and timeouts keep their length when the process and the database are in opposite time zones.',
    remedy: 'Use timestamptz and instants, or UTC on both sides.',
    async run(scenario) {
      await keepsLengths(scenario, EAST, WEST);
      await keepsLengths(scenario, WEST, EAST);
    },
  },
];
