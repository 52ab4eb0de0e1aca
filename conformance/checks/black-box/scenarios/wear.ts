import { AWKWARD_CONTENTS, LONG_TEXT } from '../../../harness/awkward-contents';
import { demand } from '../../../harness/check';
import { short } from '../../../history/anomaly';
import { times } from '../../../support/times';
import { carrying, type Offer, type Verdict } from '../destination/gate';
import type { Rig } from '../rig/rig';
import { marks, type BlackBoxCheck } from './check';
import { terminateSessions } from './steps';

/** A relay may record its progress this late. */
const LATEST_MARK_MS = 3_000;

/** A send that was refused at once stored nothing, and so accounts for no second copy. */
async function rejectOnce(rig: Rig): Promise<void> {
  const { events, gate, scope, writers } = rig.parts;
  const event = events.create('rejected');
  const fault = scope.faults.arm('fail-send', 'the failure of a send');
  const isFirst = (offer: Offer): boolean => !fault.struck && offer.from > 0 && carrying(event)(offer);
  gate.add((offer) => (isFirst(offer) ? (fault.strike(), 'reject') : undefined), { harmless: true });
  await writers.write([event]);
  await rig.awaitFault(fault);
}

export const finishedWork: BlackBoxCheck = {
  id: 'black-box/finished-work',
  level: 'hardening',
  seconds: 14,
  rule: 'Events that were delivered well before a failed send, a lost session, a restart or a kill do not come again.',
  remedy:
    'Record each delivery by its id within three seconds, and after a fault send only what has no such record.',
  needs: [marks],
  async run(rig) {
    const { pace, log } = rig.parts;
    const relay = await rig.start();
    const leaseMs = await pace.lease(rig);
    const finished = [];
    for (const content of [...AWKWARD_CONTENTS, LONG_TEXT])
      finished.push(await rig.commit('finished', { content }));
    await rig.drain();
    await rig.watchFor(
      'a delivery that was never recorded',
      Math.max(leaseMs, LATEST_MARK_MS) + rig.glanceMs,
    );
    const counts = new Map(finished.map((event) => [event, log.deliveriesOf(event)]));
    const faults = {
      'a failed send': () => rejectOnce(rig),
      'the loss of its sessions': async () => {
        // With no connection to lose, the other faults still apply.
        if (relay.proxies.database.sessions.length > 0) await terminateSessions(rig, relay, 'idle');
      },
      'a restart': () => relay.stop(rig.recoveryMs).then(() => relay.start()),
      'a kill': () => relay.kill().then(() => relay.start()),
    };
    for (const [name, strike] of Object.entries(faults)) {
      await strike();
      await rig.commit('later');
      await rig.conclude();
      const [again] = [...counts].find(([event, count]) => log.deliveriesOf(event) > count) ?? [];
      demand(
        !again,
        `finished work to stand after ${name}`,
        `${short(again?.id ?? '')} was sent again`,
        'duplicated',
      );
    }
    return rig.conclude();
  },
};

/** More than the usual size of a pool or a semaphore. */
const REPEATS = 24;

/** Fails the first send of one event after another in the same way, for as long as a slow relay can be asked to bear it. */
async function failOften(
  rig: Rig,
  way: string,
  verdict: (offer: Offer) => Verdict | Promise<Verdict>,
): Promise<void> {
  const { events, gate, scope, writers } = rig.parts;
  const all = times(REPEATS, (index) => events.create(`${way}-${index}`));
  const untried = new Set(all.map(({ id }) => id));
  const fault = scope.faults.arm('fail-send', `a send that is ${way}`);
  const stop = gate.add((offer) => {
    // No event fails twice, so that none is rightly given up.
    if (offer.from < 0 || offer.events.length === 0 || !offer.events.every((id) => untried.has(id)))
      return undefined;
    for (const id of offer.events) untried.delete(id);
    fault.strike();
    return verdict(offer);
  });
  const endsAt = performance.now() + rig.recoveryMs;
  for (const event of all) {
    await writers.write([event]);
    await rig.until(() => !untried.has(event.id) || gate.waiting.size > 0, rig.glanceMs);
  }
  await rig.awaitFault(fault);
  const isOver = (): boolean => rig.parts.log.outstanding.size === 0;
  await rig.watchFor('a resource to run out', Math.max(0, endsAt - performance.now()), isOver);
  stop();
  await rig.drain();
}

export const repeatedFaults: BlackBoxCheck = {
  id: 'black-box/repeated-faults',
  level: 'hardening',
  seconds: 35,
  rule: 'After dozens of sends that were rejected, cut off or timed out, the relay delivers as before.',
  remedy: 'Give back each connection, permit and worker on every path out of a send, its time-out included.',
  async run(rig) {
    await rig.start();
    await failOften(rig, 'rejected', () => 'reject');
    await failOften(rig, 'cut off', () => 'drop');
    if (rig.parts.settings.destination.kind === 'http') {
      // One send that is never given up is enough to tell that there is no time-out to meet.
      let givesUp = true;
      await failOften(rig, 'left unanswered', async (offer): Promise<Verdict> => {
        if (!(await rig.until(() => offer.abandoned === true || !givesUp, rig.recoveryMs / 2)))
          givesUp = false;
        return 'drop';
      });
    }
    await rig.commit('after');
    return rig.conclude();
  },
};
