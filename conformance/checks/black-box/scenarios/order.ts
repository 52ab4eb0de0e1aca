import type { Observation } from '../../../harness/check';
import { carrying } from '../destination/gate';
import type { Rig } from '../rig/rig';
import { ordering, timestamps, type BlackBoxCheck } from './check';

/** Fails an event once, with one follower in its batch and another that comes during its backoff. */
async function failTheHead(rig: Rig, gapMicros?: number): Promise<Observation> {
  const { database, events, gate, writers } = rig.parts;
  await rig.start();
  // An application must have answered its first request about an aggregate before it can be given another.
  await rig.commit('a');
  await rig.drain();
  const busy = await rig.commitAndHold('busy');
  const head = events.create('a');
  const first = rig.hold(carrying(head));
  // Order is that of the appends, however early the follower's transaction began.
  const early = await writers.headStart();
  await writers.write([head]);
  await database.skipNumbers();
  await (await writers.begin([events.create('a', { gapMicros })], early)).end('commit');
  busy.release();
  await rig.awaitFault(first.fault);
  const retry = gate.hold(carrying(head));

  first.release('reject');
  await rig.commit('a', { gapMicros });
  await rig.watchFor('an overtaking');
  retry.release();
  return rig.conclude();
}

export const orderAfterRetry: BlackBoxCheck = {
  id: 'black-box/order-after-retry',
  level: 'required',
  rule: 'No event overtakes an earlier one whose send failed.',
  remedy:
    'Hold back the rest of an aggregate, in this batch and in later ones, until its failed event is through.',
  needs: [ordering],
  run: (rig) => failTheHead(rig),
};

export const orderOfCloseTimestamps: BlackBoxCheck = {
  id: 'black-box/order-of-close-timestamps',
  level: 'hardening',
  rule: 'Events that occur microseconds apart keep their order when the first one fails.',
  remedy: 'Compare timestamps at full precision, or order by a sequence.',
  needs: [ordering, timestamps],
  run: (rig) => failTheHead(rig, 7),
};
