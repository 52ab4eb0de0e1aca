import { GLANCE_MS } from '../rig/member';
import type { ConsumerCheck } from './check';
import { killAfterCommit, publishAndHold } from './hold';

export const interruptionChecks: ConsumerCheck[] = [
  {
    id: 'consumer/offset-after-effect',
    level: 'required',
    rule: 'A consumer that is killed while a slow write is open applies that event after its restart.',
    remedy:
      "Commit or store an offset only after the effect's transaction has committed. With librdkafka, set enable.auto.offset.store to false.",
    async run(rig) {
      const member = await rig.start();
      const { event, release } = await publishAndHold(rig, member);
      await killAfterCommit(rig, member, event);
      release('cut');
      await rig.bringUp(member);
      return rig.conclude();
    },
  },
  {
    id: 'consumer/stop-in-flight',
    level: 'required',
    rule: 'A consumer that is told to stop in the middle of a batch applies the rest of it, then or after its restart.',
    remedy: 'On the way out, commit the offsets of what was applied, and not of what was fetched.',
    async run(rig) {
      const member = await rig.start();
      const { release } = await publishAndHold(rig, member);
      const stopped = member.stop(rig.patienceMs);
      await rig.parts.scope.watch('the consumer to begin to stop', 3 * GLANCE_MS, stopped);
      release();
      await stopped;
      await rig.bringUp(member);
      return rig.conclude();
    },
  },
];
