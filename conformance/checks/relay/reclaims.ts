import { demand } from '../../harness/check';
import { TryAgain } from '../../harness/scope';
import type { TestEvent } from './scenario/events';
import type { Pass } from './scenario/transcript';
import type { RelayCheck, Scenario } from './scenario/scenario';
import { judge } from './judges/judge';
import { leaseRespected } from './judges/sends';
import { awaitLease, awaitRetries, deliver } from './scripts/drain';
import { holdSend, strand } from './scripts/interruptions';
import { passUntil, runDry, send, type Crew } from './scripts/passes';

async function demandLeftAlone(scenario: Scenario, crew: Crew, event: TestEvent, claim: Pass): Promise<void> {
  const sent = scenario.sendsOf(event).length;
  const expiry = claim.startedAt + claim.settings.inFlightTimeoutMs;
  await runDry(scenario, crew);
  await scenario.clock.approach(expiry);
  await runDry(scenario, crew);
  judge(scenario, leaseRespected);
  const status = (await scenario.rows()).status(event);
  if (status === 'IN_FLIGHT' && scenario.sendsOf(event).length === sent) return;
  if (scenario.clock.now() + scenario.clock.toleranceMs >= expiry)
    throw new TryAgain('The machine was too slow: the claim ran out while it was being probed.');
  demand(false, `row ${event.label} to stay IN_FLIGHT until its timeout`, status);
}

export const reclaimChecks: RelayCheck[] = [
  {
    id: 'relay/reclaim-not-before-timeout',
    level: 'required',
    rule: 'An IN_FLIGHT row is not reclaimed before the in-flight timeout, counted from its latest claim.',
    remedy:
      'Stamp every claim, on a retry and a reclaim too, and compare that stamp with the configured timeout.',
    async run(scenario) {
      const settings = scenario.leased(20);
      const owner = await scenario.worker(settings);
      const rival = await scenario.worker(settings);
      const event = scenario.events.next('E');
      scenario.broker.fail(event);
      await owner.append([event]);
      // Each claim comes long after the append and the claim before it, so a stale stamp shows.
      for (const claim of ['first', 'reclaim', 'retry']) {
        await awaitLease(scenario, owner);
        if (claim === 'retry') {
          await send(scenario, owner, [event], 'after the in-flight timeout');
          await awaitRetries(scenario);
          await awaitLease(scenario, owner);
        }
        await demandLeftAlone(scenario, [rival, owner], event, await strand(scenario, owner, event));
      }
    },
  },
  {
    id: 'relay/reclaim-after-timeout',
    level: 'required',
    rule: 'An IN_FLIGHT row is reclaimed after the in-flight timeout, by any worker, as often as it takes.',
    remedy:
      'Make expired IN_FLIGHT rows due in the claim query, whoever claimed them and whatever their attempt count.',
    async run(scenario) {
      const { leaseMs, retryMs } = scenario.clock.durations;
      const settings = { maxAttempts: 20, inFlightTimeoutMs: leaseMs, retryDelayMs: retryMs * 1_000 };
      const survivor = await scenario.worker(settings);
      const victim = await scenario.worker(settings);
      const event = scenario.events.next('orphan');
      const follower = scenario.events.next('follower', { on: event });
      await scenario.writeFaults();
      await victim.append([event, follower]);
      const open = await holdSend(scenario, victim, event);
      await victim.kill();
      await open.finish().catch(() => undefined);
      await awaitLease(scenario, survivor);
      await strand(scenario, survivor, event);
      await awaitLease(scenario, survivor);
      await send(scenario, survivor, [event], 'after its second in-flight timeout');
      await deliver(scenario, survivor, [event, follower]);
    },
  },
  {
    id: 'relay/reclaim-on-last-attempt',
    level: 'required',
    rule: 'A row left IN_FLIGHT on its last attempt is sent again or dies. It does not stay claimed.',
    remedy: 'Do not filter expired claims by attempt count, unless something else marks those rows DEAD.',
    async run(scenario) {
      const worker = await scenario.worker(scenario.leased(1));
      const event = scenario.events.next('E');
      await worker.append([event]);
      await strand(scenario, worker, event);
      await awaitLease(scenario, worker);
      const settled = await passUntil(scenario, worker, (rows) =>
        ['PUBLISHED', 'DEAD'].includes(rows.status(event)),
      );
      if (!settled)
        scenario.giveUpOn(
          [event],
          `${event.label} to be PUBLISHED or DEAD after its in-flight timeout`,
          (await scenario.rows()).describe(event),
        );
    },
  },
  {
    id: 'relay/new-worker-respects-claims',
    level: 'required',
    rule: 'A worker that starts keeps the rows that it finds, and leaves live claims alone.',
    remedy: 'Do not reset IN_FLIGHT rows or recreate tables at start-up: another worker may be sending.',
    async run(scenario) {
      const owner = await scenario.worker();
      const claimed = scenario.events.next('claimed');
      const waiting = scenario.events.next('waiting');
      await owner.append([claimed]);
      await strand(scenario, owner, claimed);
      await owner.append([waiting]);
      const newcomer = await scenario.worker();
      await send(scenario, newcomer, [waiting], 'by a worker that started after its commit');
      await runDry(scenario, newcomer);
      judge(scenario, leaseRespected);
      const status = (await scenario.rows()).status(claimed);
      demand(
        status === 'IN_FLIGHT',
        `row ${claimed.label} to stay IN_FLIGHT when another worker starts`,
        status,
      );
    },
  },
];
