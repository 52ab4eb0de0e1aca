import type { RelayInstance } from '../rig/relay-instance';
import type { Rig } from '../rig/rig';

/** Starts the relay, and from then on lets a writer's own sends through as any other. */
export async function startWithWriters(rig: Rig): Promise<RelayInstance> {
  const relay = await rig.start();
  rig.parts.gate.leavesToRelay = false;
  return relay;
}

/** A relay that connects for each statement has no session to lose, unless one is caught in use. */
export async function terminateSessions(
  rig: Rig,
  relay: RelayInstance,
  when: 'idle' | 'mid-send',
): Promise<void> {
  const { scope } = rig.parts;
  const fault = scope.faults.arm('terminate', `the termination of sessions, ${when}`, {
    group: 'sessions',
    lane: `relay ${relay.number}`,
    repeats: 2,
    ...(relay.proxies.database.counts.connections > 0
      ? { leftOutSince: 'the relay holds no database connection' }
      : { hint: 'The relay must connect to the address that it is given.' }),
  });
  await rig.until(() => (fault.strike(relay.proxies.database.terminate()), fault.struck), rig.glanceMs);
}
