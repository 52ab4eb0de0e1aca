import type { Recoverable } from '../../../harness/aftermath';
import { demand } from '../../../harness/check';
import { MOST_ATTEMPTS } from '../../../harness/scope';
import { runningMs } from '../../../support/running-time';
import { carrying } from '../destination/gate';
import { AppendFailed } from '../writers/writers';
import type { Rig } from './rig';

/** A pool may hand out several connections that a fault has spoiled, one after another. */
const MOST_PROBES = 6;
const SPOIL_CONNECTIONS = ['cut', 'terminate', 'black-hole', 'read-only', 'drop-replies'] as const;

/** Commits an event to an idle relay. Tells how long it waited, and whether the relay was seen to meet a remnant of a fault. */
async function sendProbe(rig: Rig): Promise<{ tookMs: number; metRemnant: boolean }> {
  const { events, gate, log, scope, writers } = rig.parts;
  await rig.watchFor('the relay to go idle');
  const wires = (): string =>
    rig.instances
      .map(({ failedStatements, proxies: { database } }) => [
        failedStatements,
        database.counts.connections,
        database.silentConnections,
      ])
      .join();
  const [before, since] = [wires(), log.position];
  const isFirst =
    log.entries.findLast(({ type }) => type === 'fault' || type === 'delivery')?.type === 'fault';
  const event = events.create(`aftermath-${since}`);
  // While its send is open, an instance that wrongly believes itself in charge gets to send it too.
  const hold = gate.hold(carrying(event), { harmless: true });
  await writers.write([event]);
  // Its turn begins when the relay has done with others, such as poison, which take as long as the machine makes them.
  let startedAt = runningMs();
  gate.onOffer = (offer) => {
    if (hold.sends.length === 0 && !carrying(event)(offer)) startedAt = runningMs();
  };
  const seen = await rig.until(() => hold.sends.length > 0 || log.deliveriesOf(event) > 0);
  const tookMs = Math.round(runningMs() - startedAt);
  gate.onOffer = undefined;
  if (rig.instances.length > 1) await rig.letOthersLook();
  hold.release();
  if (!seen) await rig.judge();
  await rig.drain();
  await rig.watchForStragglers();
  const metRemnant = wires() !== before && scope.faults.strikes(...SPOIL_CONNECTIONS) > 0;
  if (metRemnant) log.fault('database', 'fails a connection that an earlier fault had spoiled', { since });
  return { tookMs, metRemnant: metRemnant || isFirst };
}

/** After a fault, a new event arrives as promptly as before. Only a remnant that the wire shows earns another probe. */
async function probe(rig: Rig): Promise<void> {
  const { pace, scope } = rig.parts;
  const promptMs = await pace.promptMs(rig);
  const late: string[] = [];
  for (let count = 1; late.length < 2; count++) {
    const waitedBefore = scope.log.delayedMs;
    const { tookMs, metRemnant } = await sendProbe(rig);
    if (tookMs <= promptMs) {
      // One slow event may be the machine's doing. One in each attempt is not.
      if (late.length === 0 || scope.attempt < MOST_ATTEMPTS) return void scope.doubts.push(...late);
      break;
    }
    const observed = `it took ${tookMs} ms, where ${promptMs} ms is ample before a fault`;
    const lostMs = scope.log.delayedMs - waitedBefore;
    if (count >= MOST_PROBES && tookMs - lostMs <= promptMs) return void scope.doubts.push(observed);
    if (count >= MOST_PROBES || (!metRemnant && tookMs - lostMs > promptMs)) late.push(observed);
  }
  demand(
    false,
    'an event that is committed after every fault has healed to arrive promptly',
    late.join('; '),
  );
}

export function recoveryOf(rig: Rig): Recoverable {
  const { database, gate, receiver, writers } = rig.parts;
  return {
    async heal() {
      gate.heal();
      await Promise.all([
        database.liftWriteFaults(),
        writers.heal(),
        ...rig.cures.splice(0).map((cure) => cure()),
      ]);
      for (const instance of rig.instances) instance.heal();
    },
    async drain() {
      await rig.settles();
      await receiver.catchUp();
      return rig.recoveryMs;
    },
    async restart() {
      await Promise.all(rig.instances.map((instance) => instance.dispose()));
      for (const instance of rig.instances) instance.start();
    },
    // The session reports an append that failed.
    probe: () =>
      probe(rig).catch((error: unknown) =>
        error instanceof AppendFailed ? undefined : Promise.reject(error as Error),
      ),
  };
}
