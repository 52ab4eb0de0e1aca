import type { Rig } from './rig';
import { runningMs } from '../../../support/running-time';
import type { Lesson } from '../application/lesson';
import type { HttpRequest } from '../config/black-box-config';

/** How this relay behaves with no fault in force. Each figure is measured once, by the first check that needs it. */
export class Pace {
  /** Whether any check has seen the relay deliver. */
  hasDelivered = false;
  /** The longest that it has taken from its start to its first delivery. */
  startMs = 0;
  /** What each kind of request to an application causes, once `learning` is over. */
  readonly lessons = new Map<HttpRequest, Lesson>();
  learning?: Promise<void>;
  /** A statement with which the idle relay looks for work. */
  poll?: string;
  private latencyMs?: number;
  private leaseMs?: number;

  /** How soon an event that is committed to an idle relay must arrive. Call it first before any fault. */
  async promptMs(rig: Rig): Promise<number> {
    if (this.latencyMs === undefined) {
      // Half a period apart, so that one of the two just misses a poll.
      const { pollIntervalMs } = rig.parts.settings.relay;
      const latencies = [await probe(rig, 0), await probe(rig, pollIntervalMs / 2)];
      this.latencyMs = Math.max(...latencies);
    }
    return Math.min(rig.recoveryMs, Math.round(2_000 + 3 * this.latencyMs));
  }

  /** No less than the relay's lease: how long an event took to be sent again after its sender was killed. */
  async lease(rig: Rig): Promise<number> {
    if (this.leaseMs !== undefined) return this.leaseMs;
    const { sends, release, event } = await rig.commitAndHold('lease', { role: 'probe' });
    const startedAt = runningMs();
    const sender = rig.instances.find(({ number }) => number === sends[0]?.from);
    await sender?.kill();
    release('reject');
    sender?.start();
    await rig.until(() => rig.parts.log.deliveriesOf(event) > 0);
    return (this.leaseMs = Math.round(runningMs() - startedAt));
  }
}

async function probe(rig: Rig, offsetMs: number): Promise<number> {
  await rig.watchFor('the relay to go idle', rig.glanceMs + offsetMs);
  rig.parts.pace.poll ??= rig.instances[0]?.lastQuestion;
  const event = await rig.commit(`idle-probe-${offsetMs}`, { role: 'probe' });
  const startedAt = runningMs();
  await rig.until(() => rig.parts.log.deliveriesOf(event) > 0);
  return runningMs() - startedAt;
}
