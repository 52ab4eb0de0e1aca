import { setTimeout as sleep } from 'node:timers/promises';
import { short } from '../../../history/anomaly';
import { demand, type Observation } from '../../../harness/check';
import { doesWork, keyOf } from '../../../harness/sweep/statements';
import { times } from '../../../support/times';
import { deferred, resolvesWithin } from '../../../support/waiting';
import { carrying, type Offer, type Verdict } from '../destination/gate';
import type { TestEvent } from '../rig/event-source';
import type { HeldSends, Rig } from '../rig/rig';
import { awaitConnection } from '../rig/warm-up';
import { restMsOf } from '../sweep/cast';
import { independentAggregates, sharedWork, twoInstances, type BlackBoxCheck } from './check';
import { terminateSessions } from './steps';

async function contest(rig: Rig, hold: HeldSends): Promise<void> {
  await rig.awaitFault(hold.fault);
  await rig.letOthersLook();
  hold.release();
  await rig.drain();
}

/** Ends an event's first send in failure or in the death of its sender, and sees who sends it next. */
async function raceForSecondSend(rig: Rig, row: 'failed' | 'abandoned'): Promise<void> {
  const first = await rig.commitAndHold(row);
  const sender = rig.instances.find(({ number }) => number === first.sends[0]?.from);
  if (row === 'abandoned') await sender?.kill();
  const second = rig.hold(carrying(first.event));
  first.release('reject');
  sender?.start();
  await rig.awaitFault(second.fault);
  const since = rig.parts.log.position;
  await contest(rig, second);
  const senders = [...new Set(second.sends.map(({ from }) => from))].sort();
  const observed = `relays ${senders.join(' and ')} were sending the ${row} event at once`;
  if (senders.length > 1 && rig.parts.log.stalledSince(since)) rig.parts.scope.doubts.push(observed);
  else
    demand(
      senders.length === 1,
      `one instance to take up the ${row} event ${short(first.event.id)}`,
      observed,
      'duplicated',
    );
}

/** Has three instances race for new, failed and abandoned events. */
export async function race(rig: Rig): Promise<Observation> {
  const { events, log, writers } = rig.parts;
  await rig.scaleTo(3);
  log.terms.maxDeliveries = 1;
  for (let round = 0; round < 3; round++) {
    const hold = rig.hold(() => true);
    // Side by side, or slow appends would keep the first send waiting until it timed out.
    const batch = times(10, (index) => events.create(`race-${round}-${index}`));
    await Promise.all([writers.write(batch), contest(rig, hold)]);
  }
  await rig.conclude();
  delete log.terms.maxDeliveries; // After a fault, a relay may replay what it has already sent.
  await raceForSecondSend(rig, 'failed');
  await raceForSecondSend(rig, 'abandoned');
  return rig.conclude();
}

export const competingInstances: BlackBoxCheck = {
  id: 'black-box/competing-instances',
  level: 'required',
  seconds: 10,
  rule: 'When three instances race for new, failed and abandoned events, one of them sends each.',
  remedy: 'Lock or claim a row in one atomic statement before each send, retries and reclaims included.',
  needs: [twoInstances],
  async run(rig) {
    await rig.start();
    return race(rig);
  },
};

export const hungSend: BlackBoxCheck = {
  id: 'black-box/hung-send',
  level: 'hardening',
  rule: 'While one send is never answered, other aggregates move.',
  remedy: 'Commit the claim before sending, or skip locked rows, so that other instances need not wait.',
  needs: [sharedWork, independentAggregates],
  async run(rig) {
    const { events, log, writers } = rig.parts;
    await rig.start();
    await rig.scaleTo(2);
    const stuck = events.create('hung');
    // Only one instance hangs. The other may rightly take the event over, and must stay free.
    let sender: number | undefined;
    const hung = rig.hold((send) => carrying(stuck)(send) && send.from === (sender ??= send.from));
    await writers.write([stuck]);
    await rig.awaitFault(hung.fault);

    // Several, since instances may divide the aggregates between them.
    const others = times(12, (index) => events.create(`other-${index}`));
    await writers.write(others);
    const moved = await rig.until(() => others.some((event) => log.deliveriesOf(event) > 0));
    demand(
      moved,
      'other aggregates to move past a hung send',
      `none of ${others.length} arrived in ${rig.recoveryMs} ms`,
      'stalled',
    );
    hung.release();
    return rig.conclude();
  },
};

/**
 * Holds the first instance's sends until a second has delivered the events, if it ever does. The first is paused too,
 * once `pauses` holds of its sends. `release` answers them, and lets it go on.
 */
async function takeOver(rig: Rig, count: number, pauses: (sends: readonly Offer[]) => boolean) {
  const { events, log, scope, writers } = rig.parts;
  const first = await rig.start();
  const hold = rig.hold(({ from }) => from === 1);
  const batch = times(count, (index) => events.create(`claimed-${index}`));
  await writers.write(batch);
  await rig.awaitFault(hold.fault);

  let resume: (() => void) | undefined;
  const isTakenOver = (): boolean => {
    if (pauses(hold.sends)) resume ??= first.pause();
    return log.outstanding.size === 0;
  };
  isTakenOver();
  await awaitConnection(rig, await rig.launch());
  await rig.until(isTakenOver);
  const taken = batch.filter((event) => log.deliveriesOf(event) > 0);
  scope.faults.arm('circumstance', 'the takeover of a claim', {
    evidence: () => taken.length,
    leftOutSince: `no claim was taken over in ${rig.recoveryMs} ms, as with a relay that has no lease`,
  });
  await rig.watchFor("the second instance's marks");
  const release = (verdict?: Verdict): void => {
    hold.release(verdict);
    resume?.();
  };
  return { sends: hold.sends, taken, release };
}

const holdsAny = (events: readonly TestEvent[], send: Offer): boolean =>
  events.some(({ id }) => send.events.includes(id));

export const batchLease: BlackBoxCheck = {
  id: 'black-box/batch-lease',
  level: 'hardening',
  seconds: 9,
  rule: 'An instance starts no send for an event that another has taken over and delivered.',
  remedy: 'Check or renew the claim before each send of a batch.',
  needs: [sharedWork],
  async run(rig) {
    // One that times its sends out, and claims the rows again, would leave the takeover to chance.
    const repeats = (sends: readonly Offer[]): boolean =>
      new Set(sends.map(({ events }) => events.join())).size < sends.length;
    const { sends, taken, release } = await takeOver(rig, 10, repeats);
    const unsent = taken.filter((event) => !sends.some((send) => holdsAny([event], send)));
    const stale = rig.parts.gate.watch((send) => send.from === 1 && holdsAny(unsent, send));
    release();
    await rig.watchFor('a send on a lost claim', 3 * rig.glanceMs, () => stale.length > 0);
    demand(
      stale.length === 0,
      'no send on a claim that was taken over',
      `relay 1 went on to send ${short(stale[0]?.events[0] ?? '')}, which relay 2 had delivered`,
      'duplicated',
    );
    return rig.conclude(`the second instance delivered ${taken.length} of 10 events`);
  },
};

/** After a stall, the later send may itself have timed out. */
function objectToRevival(rig: Rig, sentAt: number, expected: string, observed: string): void {
  const { log, scope } = rig.parts;
  if (log.excuses(sentAt)) scope.doubts.push(observed);
  else demand(false, expected, observed, 'duplicated');
}

/** Learns the statements with which the instances look for work, and keeps those waiting for a moment, or until told. */
async function holdPolls(rig: Rig): Promise<() => void> {
  const polls = new Set<string>();
  const released = deferred();
  let isLearning = true;
  const stops = rig.instances.map(({ proxies }) =>
    proxies.database.intercept({
      async before({ sql }) {
        const key = keyOf('relay', sql);
        if (isLearning && doesWork(sql)) polls.add(key);
        else if (polls.has(key)) await resolvesWithin(2 * restMsOf(rig), released.promise);
        return undefined;
      },
    }),
  );
  await rig.watchFor('an idle poll', restMsOf(rig));
  isLearning = false;
  return () => {
    for (const stop of stops) stop();
    released.resolve();
  };
}

export const staleWrite: BlackBoxCheck = {
  id: 'black-box/stale-write',
  level: 'hardening',
  seconds: 36,
  rule: 'An instance that has lost its claim does not bring a delivered event back, or strand the next.',
  remedy: 'Make each mark conditional on a token that is new for each claim.',
  needs: [sharedWork],
  async run(rig) {
    const { gate, log, settings } = rig.parts;
    const began = performance.now();
    // Paused, or it would renew its claim, or time the send out while the claim is still its own.
    const { taken, release } = await takeOver(rig, 1, () => true);
    const takeOverMs = performance.now() - began;
    const sentAt = log.entries.findLastIndex(({ type }) => type === 'delivery');
    // The first instance's client may repeat its own request, which says nothing of the row.
    const repeats = gate.hold((send) => send.from === 1 && holdsAny(taken, send));
    // The stale write must also leave the aggregate's next event alone, so nobody gets to claim that first.
    const letPoll = await holdPolls(rig);
    for (const { aggregate } of settings.sharesAggregates ? taken : []) await rig.commit(aggregate);
    const revived = gate.watch((send) => send.from === 2 && holdsAny(taken, send));
    const comesBack = (ms: number) => rig.watchFor('the event to come back', ms, () => revived.length > 0);
    release('reject');
    await sleep(restMsOf(rig)).then(letPoll);
    if (taken.length > 0 && !(await comesBack(rig.recoveryMs / 2))) {
      // Or it has revived the row and claimed it again itself. Without it, that claim passes to the second.
      if (repeats.sends.length > 0) await rig.instances[0]?.kill();
      await comesBack(Math.max(rig.recoveryMs / 2, repeats.sends.length > 0 ? takeOverMs + rig.glanceMs : 0));
    }
    if (revived.length > 0)
      objectToRevival(
        rig,
        sentAt,
        "relay 2's finished work to stand",
        'after the old send of relay 1 failed, the delivered event was claimed and sent again',
      );
    repeats.release();
    return rig.conclude();
  },
};

export const selfOvertake: BlackBoxCheck = {
  id: 'black-box/self-overtake',
  level: 'hardening',
  seconds: 8,
  rule: 'When one instance has sent an event again past its lease, the failure of its first send changes nothing.',
  remedy: "Fence each mark with a token that is new for each claim. The instance's own name is not enough.",
  async run(rig) {
    const { events, gate, pace, log, scope, writers } = rig.parts;
    await rig.start();
    const leaseMs = await pace.lease(rig);
    const event = events.create('a');
    const sends = gate.watch(carrying(event));
    const first = rig.hold((send) => send === sends[0]);
    await writers.write([event]);
    await rig.awaitFault(first.fault);
    const overtaken = await rig.watchFor(
      'a second send',
      1.5 * leaseMs + rig.glanceMs,
      () => log.deliveriesOf(event) > 0,
    );
    const sentAt = log.position;
    const isBeside = overtaken && sends[0]?.abandoned !== true;
    scope.faults.arm('circumstance', 'a second send beside the first', {
      evidence: () => isBeside,
      leftOutSince: 'an instance sends nothing again while its first send is open',
    });
    if (overtaken) await rig.watchFor('the mark of the second send');
    const before = sends.length;
    first.release('reject');
    const revived =
      overtaken &&
      (await rig.watchFor('the event to come back', leaseMs + 2 * rig.glanceMs, () => sends.length > before));
    if (revived)
      objectToRevival(
        rig,
        sentAt,
        "the later attempt's result to stand",
        'after the old send failed, the delivered event was sent again',
      );
    return rig.conclude();
  },
};

export const lostSessions: BlackBoxCheck = {
  id: 'black-box/lost-sessions',
  level: 'hardening',
  seconds: 9,
  rule: 'After each instance in turn has lost its database sessions, one instance sends each new event.',
  remedy:
    'A lock ends with its session. Stop leading when that connection does, and check it before each pass.',
  needs: [twoInstances],
  async run(rig) {
    const { events, gate, writers } = rig.parts;
    await rig.start();
    await rig.scaleTo(2);
    for (const instance of rig.instances) {
      await terminateSessions(rig, instance, 'idle');
      await rig.watchFor('another instance to take over', 3 * rig.glanceMs);
      await rig.commit('after');
      await rig.conclude();
      const hold = gate.hold(() => true, { harmless: true });
      await writers.write(times(3, (index) => events.create(`quiet-${index}`)));
      await rig.until(() => hold.sends.length > 0);
      await rig.letOthersLook();
      hold.release();
      await rig.conclude();
    }
    return rig.conclude();
  },
};
