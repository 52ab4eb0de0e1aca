import { SetupError } from '../../../runner/check';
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
  const crashesBefore = instance.crashes.length;
  const crashed = (): boolean => !instance.supervised && instance.crashes.length > crashesBefore;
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
