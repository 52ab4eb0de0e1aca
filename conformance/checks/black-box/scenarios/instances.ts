import { short } from '../../../history/anomaly';
import { demand } from '../../../harness/check';
import { carrying, type Hold, type Send } from '../destination/gate';
import type { TestEvent } from '../rig/event-source';
import type { Rig } from '../rig/rig';
import { awaitConnection } from '../rig/warm-up';
import { independentAggregates, sharedWork, times, twoInstances, type Scenario } from './scenario';

/** While a send is unanswered, every other instance gets to look at the same rows. */
async function letOthersLook(rig: Rig, hold: Hold): Promise<void> {
  await rig.awaitSend(hold.sends);
  await rig.watchFor(1.5 * rig.parts.settings.relay.pollIntervalMs + 100);
  hold.release();
  await rig.drain();
}

/** Ends an event's first send in failure or in the death of its sender, and sees who sends it next. */
async function raceForSecondSend(rig: Rig, row: 'failed' | 'abandoned'): Promise<void> {
  const first = await rig.commitAndHold(row);
  const sender = rig.instances.find(({ number }) => number === first.sends[0]?.from);
  if (row === 'abandoned') await sender?.kill();
  const second = rig.parts.gate.hold(carrying(first.event));
  first.release('reject');
  sender?.start();
  await letOthersLook(rig, second);
  const senders = [...new Set(second.sends.map(({ from }) => from))].sort();
  demand(
    senders.length === 1,
    `one instance to take up the ${row} event ${short(first.event.id)}`,
    `relays ${senders.join(' and ')} were sending the ${row} event at once`,
  );
}

export const competingInstances: Scenario = {
  id: 'black-box/competing-instances',
  level: 'required',
  rule: 'When three instances race for new, failed and abandoned events, one of them sends each.',
  remedy: 'Lock or claim a row in one atomic statement before each send, retries and reclaims included.',
  needs: [twoInstances],
  async run(rig) {
    const { events, gate, terms, writers } = rig.parts;
    await rig.start();
    await rig.scaleTo(3);
    terms.maxDeliveries = 1;
    for (let round = 0; round < 3; round++) {
      const hold = gate.hold(() => true);
      await writers.write(times(10, (index) => events.create(`race-${round}-${index}`)));
      await letOthersLook(rig, hold);
    }
    await rig.conclude();
    delete terms.maxDeliveries; // After a fault, a relay may replay what it has already sent.
    await raceForSecondSend(rig, 'failed');
    await raceForSecondSend(rig, 'abandoned');
    return rig.conclude();
  },
};

export const hungSend: Scenario = {
  id: 'black-box/hung-send',
  level: 'hardening',
  rule: 'While one send is never answered, other aggregates move.',
  remedy: 'Commit the claim before sending, or skip locked rows, so that other instances need not wait.',
  needs: [sharedWork, independentAggregates],
  async run(rig) {
    const { events, gate, recorder, writers } = rig.parts;
    await rig.start();
    await rig.scaleTo(2);
    const stuck = events.create('hung');
    // Only one instance hangs. The other may rightly take the event over, and must stay free.
    let sender: number | undefined;
    const hung = gate.hold((send) => carrying(stuck)(send) && send.from === (sender ??= send.from));
    await writers.write([stuck]);
    await rig.awaitSend(hung.sends);
    recorder.fault('destination', `never answers relay ${String(sender)} about ${short(stuck.id)}`);
    // Several, since instances may divide the aggregates between them.
    const others = times(12, (index) => events.create(`other-${index}`));
    await writers.write(others);
    const moved = await rig.until(() => others.some((event) => recorder.deliveriesOf(event) > 0));
    demand(
      moved,
      'other aggregates to move past a hung send',
      `none of ${others.length} arrived in ${rig.recoveryMs} ms`,
    );
    hung.release();
    return rig.conclude();
  },
};

/** Holds the first instance's sends until a second has delivered the events, if it ever does. */
async function takeOver(rig: Rig, count: number): Promise<{ hold: Hold; taken: TestEvent[] }> {
  const { events, gate, recorder, writers } = rig.parts;
  await rig.start();
  const hold = gate.hold(({ from }) => from === 1);
  const batch = times(count, (index) => events.create(`claimed-${index}`));
  await writers.write(batch);
  await rig.awaitSend(hold.sends);
  recorder.fault('destination', 'holds the sends of relay 1');
  await awaitConnection(rig, await rig.launch());
  await rig.until(() => recorder.outstanding.size === 0);
  await rig.watchFor(); // The second instance's marks.
  return { hold, taken: batch.filter((event) => recorder.deliveriesOf(event) > 0) };
}

const holdsAny = (events: readonly TestEvent[], send: Send): boolean =>
  events.some(({ id }) => send.events.includes(id));

export const batchLease: Scenario = {
  id: 'black-box/batch-lease',
  level: 'hardening',
  rule: 'An instance starts no send for an event that another has taken over and delivered.',
  remedy: 'Check or renew the claim before each send of a batch.',
  needs: [sharedWork],
  async run(rig) {
    const { hold, taken } = await takeOver(rig, 10);
    const unsent = taken.filter((event) => !hold.sends.some((send) => holdsAny([event], send)));
    const stale = rig.parts.gate.watch((send) => send.from === 1 && holdsAny(unsent, send));
    hold.release();
    await rig.until(() => stale.length > 0, 3 * rig.glanceMs);
    demand(
      stale.length === 0,
      'no send on a claim that was taken over',
      `relay 1 went on to send ${short(stale[0]?.events[0] ?? '')}, which relay 2 had delivered`,
    );
    return rig.conclude(`${taken.length} of 10 claims were taken over`);
  },
};

export const staleWrite: Scenario = {
  id: 'black-box/stale-write',
  level: 'hardening',
  rule: 'An instance that has lost its claim does not bring a delivered event back.',
  remedy: 'Make each mark conditional on a token that is new for each claim.',
  needs: [sharedWork],
  async run(rig) {
    const { gate } = rig.parts;
    const { hold, taken } = await takeOver(rig, 1);
    // The first instance's client may repeat its own request, which says nothing of the row.
    const repeats = gate.hold((send) => send.from === 1 && holdsAny(taken, send));
    const revived = gate.watch((send) => send.from === 2 && holdsAny(taken, send));
    hold.release('reject');
    if (taken.length > 0) await rig.until(() => revived.length > 0);
    demand(
      revived.length === 0,
      "relay 2's finished work to stand",
      'after the old send of relay 1 failed, the delivered event was claimed and sent again',
    );
    repeats.release();
    return rig.conclude(taken.length > 0 ? 'the claim was taken over' : 'the claim was never taken over');
  },
};
