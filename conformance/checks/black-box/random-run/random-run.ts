import { setTimeout as sleep } from 'node:timers/promises';
import { NotRun } from '../../../harness/check';
import { Harmed } from '../../../harness/scope';
import { excerpt } from '../../../support/excerpt';
import { times } from '../../../support/times';
import type { TestEvent } from '../rig/event-source';
import type { Rig } from '../rig/rig';
import { type BlackBoxCheck } from '../scenarios/check';
import { startWithWriters } from '../scenarios/steps';
import { AppendFailed } from '../writers/writers';
import { Nemesis } from './nemesis';
import { planRounds, type PlannedTransaction } from './plan';
import { reproduce } from './reproduce';

/** The next round waits for the backlog to fall to this, so that the deadline measures recovery, not throughput. */
const MAX_BACKLOG = 300;

/** Returns how many transactions failed, which a cut database causes. */
async function write(
  rig: Rig,
  transactions: readonly (PlannedTransaction & { batch: TestEvent[] })[],
): Promise<number> {
  const { settings, writers } = rig.parts;
  const startedAt = performance.now();
  const queue = transactions.values();
  let failures = 0;
  const work = async (): Promise<void> => {
    for (const { batch, end, delayMs, openMs } of queue) {
      const earlyMs = startedAt + delayMs - performance.now();
      if (earlyMs > 0) await sleep(earlyMs);
      try {
        const transaction = await writers.begin(batch);
        if (openMs > 0) await sleep(openMs);
        await transaction.end(end);
      } catch (error) {
        if (!(error instanceof AppendFailed)) throw error;
        failures += 1;
      }
    }
  };
  await Promise.all(times(settings.randomRun.writers, work));
  return failures;
}

export const randomRun: BlackBoxCheck = {
  id: 'black-box/random-run',
  level: 'required',
  seconds: 20,
  rule: 'Under concurrent writers and random faults, nothing is missing, invented or changed, and the promised order holds.',
  remedy:
    'Read the timeline, then the faults around it in the saved history. The same seed repeats the schedule.',
  onCluster: true,
  async run(rig) {
    const { events, log, run, settings, writers } = rig.parts;
    await startWithWriters(rig);
    await rig.scaleTo(2);
    await writers.prepare(settings.randomRun.writers);
    const nemesis = new Nemesis(rig);
    // Every event is made now, so that a seed gives each the same id whatever the faults go on to append.
    const rounds = planRounds(run.seed, settings.randomRun, rig.instances.length, [
      ...nemesis.fired.keys(),
    ]).map(({ faults, transactions }) => ({
      faults,
      transactions: transactions.map((planned) => ({
        ...planned,
        batch: planned.aggregates.map((aggregate) => events.create(aggregate)),
      })),
    }));
    const cutDown = async (error: unknown): Promise<never> => {
      const struck = [...nemesis.fired].flatMap(([kind, fault]) => (fault.struck ? kind : []));
      // The finding stands whatever becomes of the search for a shorter way to it.
      if (error instanceof Harmed) await reproduce(rig, struck).catch(() => undefined);
      throw error;
    };
    let failures = 0;
    for (const round of rounds) {
      const [failed] = await Promise.all([
        write(rig, round.transactions),
        ...round.faults.map((fault) => nemesis.inflict(fault)),
      ]);
      failures += failed;
      await rig.drain(() => log.outstanding.size <= MAX_BACKLOG).catch(cutDown);
    }
    log.fault('suite', 'has healed every fault');
    await rig.commit('last');
    const fired = [...nemesis.fired].map(([kind, { strikes }]) => `${strikes} ${kind}`);
    const total = [...nemesis.fired.values()].reduce((sum, { strikes }) => sum + strikes, 0);
    const observation = await rig.conclude(`${total} faults fired (${fired.join(', ')})`).catch(cutDown);

    const transactions = rounds.reduce((sum, round) => sum + round.transactions.length, 0);
    if (failures > transactions / 2)
      throw new NotRun(
        `${failures} of ${transactions} transactions failed, so the run proves too little. The last error: ${excerpt(writers.failures.at(-1)?.message ?? '')}`,
      );
    return observation;
  },
};
