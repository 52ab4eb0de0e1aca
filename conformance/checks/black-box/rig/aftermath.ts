import type { Finding } from '../../../../reports/model';
import { Mismatch } from '../../../harness/check';
import { short } from '../../../history/anomaly';
import { carrying } from '../destination/gate';
import { AppendFailed } from '../writers/writers';
import type { Rig } from './rig';

/** The first event may still meet a backoff, or a dead connection in a pool. Damage that lasts meets them all. */
const CHANCES = 3;
const FIX =
  'After a fault, restore all that it broke: the lock that makes a leader, the subscription that wakes the loop, and each connection.';

async function heal(rig: Rig): Promise<void> {
  const { database, gate, writers } = rig.parts;
  gate.clear();
  // A writer that sends would hide a relay that no longer does.
  gate.leavesToRelay = true;
  await database.liftWriteFaults();
  for (const writer of writers.all) writer.destination?.restore();
  for (const instance of rig.instances) {
    instance.proxies.database.restore();
    instance.proxies.destination.restore();
    instance.start();
  }
}

/** What was wrong with one event's arrival, if anything. */
async function arrival(rig: Rig, chance: number): Promise<string | undefined> {
  const { events, gate, pace, recorder, settings, writers } = rig.parts;
  const { pollIntervalMs } = settings.relay;
  const promptMs = await pace.promptMs(rig);
  const event = events.create(`aftermath-${chance}`, { role: 'probe' });
  // While its send is open, an instance that wrongly believes itself in charge gets to send it too.
  const hold = gate.hold(carrying(event), { harmless: true });
  await writers.write([event]);
  const startedAt = performance.now();
  const seen = await rig.until(() => hold.sends.length > 0 || recorder.deliveriesOf(event) > 0);
  const tookMs = Math.round(performance.now() - startedAt);
  if (rig.instances.length > 1) await rig.watchFor('a second sender', 1.5 * pollIntervalMs + 100);
  hold.release();
  if (!seen || !(await rig.until(() => recorder.deliveriesOf(event) > 0)))
    throw new Mismatch({
      expected: 'an event that is committed after every fault has healed to arrive',
      observed: `${short(event.id)} was not delivered in ${rig.recoveryMs} ms`,
    });
  await rig.watchFor('late sends', Math.max(200, 2 * pollIntervalMs));
  await rig.parts.receiver.catchUp();
  const deliveries = recorder.deliveriesOf(event);
  if (deliveries > 1) return `it arrived ${deliveries} times`;
  return tookMs > promptMs ? `it took ${tookMs} ms, where ${promptMs} ms is ample before a fault` : undefined;
}

/** How every fault scenario ends: heal, go idle, commit, and expect that event once and promptly. */
export async function aftermath(rig: Rig): Promise<Finding[]> {
  const flaws: string[] = [];
  try {
    await heal(rig);
    rig.parts.recorder.fault('suite', 'has healed every fault', { repeats: 0 });
    for (let chance = 1; chance <= CHANCES; chance++) {
      await rig.watchFor('the relay to go idle');
      const flaw = await arrival(rig, chance);
      if (flaw === undefined) break;
      flaws.push(flaw);
    }
    await rig.judge();
  } catch (error) {
    if (error instanceof AppendFailed) return [];
    if (!(error instanceof Mismatch)) throw error;
    return error.findings.map((finding) => ({ ...finding, key: 'aftermath', fix: FIX }));
  }
  if (flaws.length < CHANCES) return [];
  return [
    {
      key: 'aftermath',
      expected: 'an event that is committed after every fault has healed to arrive once, and promptly',
      observed: `none of ${CHANCES} did: ${flaws.join('; ')}`,
      fix: FIX,
    },
  ];
}
