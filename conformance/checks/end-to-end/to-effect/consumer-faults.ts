import { setTimeout as sleep } from 'node:timers/promises';
import { impose } from '../../../harness/wire-faults';
import { eventually } from '../../../support/waiting';
import type { Member } from '../../consumer/rig/member';
import type { ConsumerRig } from '../../consumer/rig/rig';

const AIM_MS = 2_000;

type Fault = (rig: ConsumerRig, member: Member, durationMs: number) => Promise<void>;

const FAULTS: readonly Fault[] = [
  async function kill(rig, member) {
    await member.kill();
    await rig.bringUp(member);
  },
  async function outliveSession(_rig, member, durationMs) {
    const resume = member.pause();
    await member.evict();
    await sleep(durationMs);
    resume?.();
  },
  async function cutDatabase({ parts: { scope } }, { parts: { database } }, durationMs) {
    impose(scope, database, 'cut', "the cut of a consumer's database", { group: "a consumer's database" });
    await sleep(durationMs);
    database.restore();
  },
];

export const FAULT_KINDS = FAULTS.length;

/** Each kind in turn, on an instance that is in the middle of a transaction where one can be caught so. */
export async function strikeConsumer(rig: ConsumerRig, serial: number, durationMs: number): Promise<void> {
  let victim: Member | undefined;
  await eventually(() => (victim = rig.members.find(({ busy }) => busy)) !== undefined, AIM_MS);
  victim ??= rig.members[serial % rig.members.length];
  if (victim) await FAULTS[serial % FAULTS.length]?.(rig, victim, durationMs);
}
