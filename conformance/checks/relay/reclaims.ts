import { demand } from '../../harness/check';
import { TryAgain } from '../../harness/scope';
import { judge } from './judges/judge';
import { leaseRespected } from './judges/sends';
import type { TestEvent } from './scenario/events';
import type { RelayCheck } from './scenario/scenario';
import type { Pass } from './scenario/transcript';
import { awaitLease, awaitRetries, deliver } from './scripts/drain';
import { holdSend, strand, strandNew } from './scripts/interruptions';
import { nextOf, passUntil, runDry, send, type Crew } from './scripts/passes';

async function demandLeftAlone(crew: Crew, event: TestEvent, claim: Pass): Promise<void> {
  const { scenario } = nextOf(crew);
  const sent = scenario.sendsOf(event).length;
  const expiry = claim.startedAt + claim.settings.inFlightTimeoutMs;
  await runDry(crew);
  await scenario.clock.approach(expiry);
  await runDry(crew);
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
      const [owner, rival] = await scenario.pair(scenario.leased(20));
      const event = await owner.commit('E', { fails: Infinity });
      // Each claim comes long after the append and the claim before it, so a stale stamp shows.
      for (const claim of ['first', 'reclaim', 'retry']) {
        await awaitLease(owner);
        if (claim === 'retry') {
          await send(owner, [event], 'after the in-flight timeout');
          await awaitRetries(scenario);
          await awaitLease(owner);
        }
        await demandLeftAlone([rival, owner], event, await strand(owner, event));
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
      const retryDelayMs = scenario.clock.durations.retryMs * 1_000;
      const [survivor, victim] = await scenario.pair({ ...scenario.leased(20), retryDelayMs });
      const event = scenario.events.next('orphan');
      const follower = scenario.events.next('follower', { on: event });
      await scenario.writeFaults();
      await victim.append([event, follower]);
      const open = await holdSend(victim, event);
      await victim.kill();
      await open.finish().catch(() => undefined);
      await awaitLease(survivor);
      await strand(survivor, event);
      await awaitLease(survivor);
      await send(survivor, [event], 'after its second in-flight timeout');
      await deliver(survivor, [event, follower]);
    },
  },
  {
    id: 'relay/reclaim-on-last-attempt',
    level: 'required',
    rule: 'A row left IN_FLIGHT on its last attempt is sent again or dies. It does not stay claimed.',
    remedy: 'Do not filter expired claims by attempt count, unless something else marks those rows DEAD.',
    async run(scenario) {
      const worker = await scenario.worker(scenario.leased(1));
      const event = await strandNew(worker, 'E');
      await awaitLease(worker);
      const settled = await passUntil(worker, (rows) => ['PUBLISHED', 'DEAD'].includes(rows.status(event)));
      const expected = `${event.label} to be PUBLISHED or DEAD after its in-flight timeout`;
      if (!settled) scenario.giveUpOn([event], expected, (await scenario.rows()).describe(event));
    },
  },
  {
    id: 'relay/new-worker-respects-claims',
    level: 'required',
    rule: 'A worker that starts keeps the rows that it finds, and leaves live claims alone.',
    remedy: 'Do not reset IN_FLIGHT rows or recreate tables at start-up: another worker may be sending.',
    async run(scenario) {
      const owner = await scenario.worker();
      const claimed = await strandNew(owner, 'claimed');
      const waiting = await owner.commit('waiting');
      const newcomer = await scenario.worker();
      await send(newcomer, [waiting], 'by a worker that started after its commit');
      await runDry(newcomer);
      judge(scenario, leaseRespected);
      (await scenario.rows()).demand(claimed, 'stay', 'IN_FLIGHT', 'when another worker starts');
    },
  },
];
