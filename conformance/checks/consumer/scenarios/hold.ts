import { times } from '../../../support/times';
import { deferred } from '../../../support/waiting';
import type { ConsumerEvent } from '../rig/events';
import type { Member } from '../rig/member';
import type { ConsumerRig } from '../rig/rig';
import { UNSEEN_ID } from './check';

interface HeldEvent {
  readonly event: ConsumerEvent;
  /** `cut` keeps the statement from ever reaching the server. */
  readonly release: (action?: 'cut') => void;
}

/** Publishes a batch, and holds the statements about its first event. The others tempt a consumer to commit past it. */
export async function publishAndHold(rig: ConsumerRig, member: Member): Promise<HeldEvent> {
  const { events, scope } = rig.parts;
  rig.demandReadableWire();
  const event = events.create('held');
  const text = "the hold of an event's first statement";
  const fault = scope.faults.arm('stall-write', text, { lane: 'database', hint: UNSEEN_ID });
  const decision = deferred<'cut' | undefined>();
  const stop = rig.onStatement(member, event, () => (fault.strike(), decision.promise));
  const release = (action?: 'cut'): void => {
    stop();
    decision.resolve(action);
  };
  rig.cures.push(release);
  scope.defer(() => release('cut'));
  await rig.publish([event, ...times(4, () => events.create('behind'))]);
  await rig.awaitFault(fault);
  return { event, release };
}

/** Gives the consumer time to commit past an event that has had no effect, and kills it. */
export async function killAfterCommit(rig: ConsumerRig, member: Member, event: ConsumerEvent): Promise<void> {
  const committed = () => rig.committedPast(event);
  await rig.parts.scope.watch('an offset commit ahead of the effect', rig.commitWindowMs, committed);
  await member.kill();
}
