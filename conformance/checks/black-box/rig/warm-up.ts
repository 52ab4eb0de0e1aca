import { demand, SetupError } from '../../../harness/check';
import { AppendFailed } from '../writers/writers';
import type { TestEvent } from './event-source';
import type { RelayInstance } from './relay-instance';
import type { Rig } from './rig';

const PROBE_INTERVAL_MS = 500;
const SIGNS_OF_LIFE = 3;

/** The relay, or the way to append, did not work even with no fault in force. */
export class DidNotStart extends SetupError {}

/**
 * Appends probes until one arrives. They are not owed, because a relay that reads the log sees
 * nothing from before its slot was made.
 */
export async function warmUp(rig: Rig, instance: RelayInstance): Promise<void> {
  const { recorder, settings } = rig.parts;
  const { startTimeoutMs, pollIntervalMs } = settings.relay;
  const failure = (problem: string): DidNotStart =>
    new DidNotStart(
      `${settings.name} did not start: ${problem}. Its log ends:\n${instance.output.text || '(no output)'}`,
    );
  const probes: TestEvent[] = [];
  const arrived = (): boolean => probes.some((probe) => recorder.deliveriesOf(probe) > 0);
  const deadline = performance.now() + startTimeoutMs;
  const crashed = (): boolean => instance.crashes.length > 0;
  while (!arrived()) {
    if (crashed()) {
      await instance.output.final();
      throw failure(`the relay ${String(instance.crashes.at(-1))}`);
    }
    if (recorder.unrecognized >= SIGNS_OF_LIFE) await rig.judge();
    if (performance.now() > deadline)
      throw failure(`nothing reached the destination within ${startTimeoutMs} ms`);
    try {
      probes.push(await rig.commit(`probe-${probes.length}`, { role: 'probe' }));
    } catch (error) {
      if (!(error instanceof AppendFailed)) throw error;
      throw new DidNotStart(`${settings.project.configFile}: blackBox.append failed: ${error.message}`);
    }
    await rig.until(() => arrived() || crashed(), PROBE_INTERVAL_MS);
  }
  // Scenarios begin with an idle relay.
  await rig.until(() => probes.slice(-1).every((probe) => recorder.deliveriesOf(probe) > 0), rig.glanceMs);
  await rig.watchFor(Math.min(pollIntervalMs, 200));
}

export async function awaitConnection(rig: Rig, { number, proxies }: RelayInstance): Promise<void> {
  const connected = await rig.until(
    () => proxies.database.counts.replyBytes > 0,
    rig.parts.settings.relay.startTimeoutMs,
  );
  demand(connected, `instance ${number} to run beside the first`, 'it never connected to the database');
}

/**
 * A race with an instance that is still starting would prove nothing. Where instances share the work,
 * the others are paused for one probe at a time, until the newcomer has sent something.
 */
export async function awaitJoining(rig: Rig, newcomer: RelayInstance): Promise<void> {
  const { gate, recorder, settings } = rig.parts;
  await awaitConnection(rig, newcomer);
  if (settings.promises.instances !== 'several') return;
  const others = rig.instances.filter((instance) => instance !== newcomer);
  const sends = gate.watch(({ from }) => from === newcomer.number);
  const probeAlone = async (): Promise<boolean> => {
    for (const other of others) other.pause();
    // The append may be waiting for a lock of theirs, so it is awaited only once they have resumed.
    const appended = rig.commit(`probe-${recorder.entries.length}`, { role: 'probe' });
    const resumed = rig
      .until(() => sends.length > 0, rig.glanceMs)
      .finally(() => others.forEach((other) => other.resume()));
    return (await Promise.all([resumed, appended]))[0];
  };
  const hint = 'If only one instance works at a time, promise "standby".';
  await rig.awaitFault(`instance ${newcomer.number} took no work`, probeAlone, hint);
}
