import type { Actor, Journey } from '../../../harness/sweep/journey';
import type { Track } from '../../../harness/sweep/player';
import type { SweepFault } from '../../../harness/sweep/points';
import { deferred, resolvesWithin } from '../../../support/waiting';
import { causedBy, type Offer, type Verdict } from '../destination/gate';
import type { TestEvent } from '../rig/event-source';
import type { RelayInstance } from '../rig/relay-instance';
import type { Rig } from '../rig/rig';
import { AppendFailed } from '../writers/writers';

/** A killed sender's message is not stored, which is the harder case. */
const AT_A_SEND: Partial<Record<SweepFault, Verdict>> = {
  error: 'reject',
  cut: 'drop',
  'lost-reply': 'lose-ack',
  kill: 'reject',
};

const actorOf = ({ parts }: Rig, instance: RelayInstance): Actor => ({
  role: parts.settings.relayServes ? 'application' : 'relay',
  kill: () => instance.kill().finally(() => instance.start()),
  pause: () => instance.pause(),
});

/** Appends an event, and has the journey follow it through the writer and every instance. */
async function depart(rig: Rig, journey: Journey, event: TestEvent) {
  const { gate, settings, writers } = rig.parts;
  const writer = await writers.take();
  const author: Actor = {
    role: 'writer',
    kill: () => writers.kill(writer),
    pause: () => writers.pause(writer),
  };
  // An append in SQL is one transaction of the suite's own making.
  if (!('sql' in settings.append || settings.relayServes)) journey.follow(author, writer.database);
  writer.isVictim = () => (settings.relayServes ? !!journey.victim : journey.victim === author);
  // Polls wait for the commit, so that the first one after it is the one that finds the event.
  const committed = deferred();
  const afterCommit = resolvesWithin(rig.glanceMs, committed.promise).then(() => undefined);
  const undo = rig.instances.map((instance) => {
    const stop = instance.proxies.database.intercept({
      before: ({ opensTransaction }) => (opensTransaction && !settings.relayServes ? afterCommit : undefined),
    });
    journey.follow(actorOf(rig, instance), instance.proxies.database);
    return stop;
  });
  let sends = 0;
  const isSmooth = journey.name === 'first' || journey.name === 'later';
  const answer = async (offer: Offer, isFirst: boolean): Promise<Verdict> => {
    const instance = rig.instances.find(({ number }) => number === offer.from);
    const sender = instance ? actorOf(rig, instance) : author;
    const met = await journey.act(sender, () => offer.verdict !== undefined && offer.verdict !== 'accept');
    if (met) return AT_A_SEND[met] ?? 'accept';
    if (isFirst && journey.name === 'restart') await sender.kill();
    return isFirst && !isSmooth ? 'reject' : 'accept';
  };
  const harmless = isSmooth && (!journey.cell || journey.cell.point.sql !== undefined);
  undo.push(
    gate.add((offer) => (causedBy(event)(offer) ? answer(offer, ++sends === 1) : undefined), { harmless }),
  );
  const written = writers
    .begin([event], writer)
    .then((transaction) => transaction.end('commit'))
    .catch((error: unknown) => {
      if (!(error instanceof AppendFailed && journey.victim)) throw error;
    })
    .finally(committed.resolve);
  written.catch(() => undefined); // Reported where it is awaited.
  undo.push(() => (writer.isVictim = undefined));
  return { written, undo };
}

/** Waits for a commit ahead of a step. Other instances stand back until that step has run, or one would find the event. */
async function intrude(rig: Rig, commit: Promise<unknown>): Promise<boolean> {
  const { database, settings } = rig.parts;
  const stepped = deferred<undefined>();
  // The append may be waiting for a lock that the step holds, or for the request that the step is a part of.
  const isMade = async (): Promise<boolean> =>
    (await resolvesWithin(10, commit.catch(Boolean))) || (await database.waitingConnections()) > 0;
  const proxies = settings.relayServes ? [] : rig.instances.map(({ proxies }) => proxies.database);
  const stops = proxies.map((one) =>
    one.intercept({ before: (trip) => (trip.opensTransaction ? stepped.promise : undefined) }),
  );
  const wasMade = await rig.until(isMade, settings.application && 4 * rig.glanceMs);
  const release = (): undefined => {
    for (const stop of stops) stop();
    stepped.resolve(undefined);
  };
  stops.push(...proxies.map((one) => one.intercept({ after: release })));
  void resolvesWithin(rig.glanceMs, stepped.promise).then(release);
  return wasMade || settings.relayServes;
}

async function travel(rig: Rig, journey: Journey): Promise<void> {
  const { events, log, pace } = rig.parts;
  const leaseMs = await pace.lease(rig);
  const event = events.create(`journey-${log.position}`);
  if (journey.name === 'later') await rig.commit(event.aggregate).then(() => rig.conclude());
  let intruder: Promise<unknown> | undefined;
  journey.names = [event.id, event.marker];
  journey.commit = () => intrude(rig, (intruder = rig.commit(`beside-${log.position}`)));
  journey.whilePaused = async () => {
    const enough = log.deliveriesOf(event) + Number(journey.cell?.point.sql === undefined);
    if (
      await rig.watchFor(
        'a claim to run out under a pause',
        leaseMs + rig.glanceMs,
        () => log.deliveriesOf(event) > enough,
      )
    )
      await rig.watchFor("the successor's marks", rig.glanceMs / 2);
  };
  const { written, undo } = await depart(rig, journey, event);
  try {
    const failure = written.then(() => new Promise(() => undefined));
    await Promise.race([rig.until(() => journey.struck() || log.deliveriesOf(event) > 0), failure]);
    if (!journey.victim)
      await rig.watchFor('the last write of a journey', rig.glanceMs, () => !!journey.victim);
    if (journey.victim) await rig.until(() => journey.struck());
    await written;
    // A follower tempts the relay to overtake, and shows that the aggregate is not stuck. It would hide a lost wake-up.
    await (intruder ?? (journey.cell && rig.commit(event.aggregate)));
    await journey.resumed;
    await rig.drain();
    await rig.parts.receiver.catchUp();
  } finally {
    for (const step of undo) step();
  }
}

export const trackOf = (rig: Rig): Track => ({
  scope: rig.parts.scope,
  travel: (journey) => travel(rig, journey),
  async idle(journey) {
    // Work on a probe that is still on its way is no idling.
    const sends = rig.parts.gate.watch(() => true);
    for (let seen = -1, tries = 0; seen < sends.length && tries < 5; tries++) {
      seen = sends.length;
      await rig.watchFor('the relay to go idle');
    }
    for (const instance of rig.instances) journey.follow(actorOf(rig, instance), instance.proxies.database);
    await rig.watchFor("the relay's idle statements");
  },
});
