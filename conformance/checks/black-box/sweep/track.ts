import type { Actor, Journey } from '../../../harness/sweep/journey';
import type { Track } from '../../../harness/sweep/player';
import { isSend } from '../../../harness/sweep/points';
import { isFault, isStatement, isWrite, type Action } from '../../../harness/sweep/schedule';
import { runningMs } from '../../../support/running-time';
import { deferred, eventually, resolvesWithin } from '../../../support/waiting';
import { causedBy, type Offer, type Verdict } from '../destination/gate';
import type { TestEvent } from '../rig/event-source';
import type { Rig } from '../rig/rig';
import { AppendFailed } from '../writers/writers';
import { Cast, restMsOf } from './cast';
import { giveUp, replayDeadLetter } from './dead-letters';

/** A killed sender's message is not stored, which is the harder case. */
const AT_A_SEND: Partial<Record<Action, Verdict>> = {
  error: 'reject',
  cut: 'drop',
  'lost-reply': 'lose-ack',
  kill: 'reject',
  stop: 'reject',
};

const MOST_CALM_MS = 200;

/** What one track finds out, and the others of its check need not. */
export interface Lore {
  /** The keys of the statements with which the idle relay looks for work. */
  readonly polls: Set<string>;
  lease?: Promise<number>;
  keepsDeadLetters?: boolean;
}

const rest = (rig: Rig, sooner?: () => boolean, periods = 1): Promise<boolean> =>
  rig.watchFor('the relay to go idle', periods * restMsOf(rig), sooner);

/** Lets the relay finish with an event. One that came in its last steps would race them by chance, which no replay could repeat. */
async function calm(rig: Rig): Promise<void> {
  const calmMs = Math.min(1.25 * rig.parts.settings.relay.pollIntervalMs + 20, MOST_CALM_MS);
  let busyAt = runningMs();
  const stops = rig.instances.map(({ proxies }) =>
    proxies.database.intercept({
      after(_, { rows }): undefined {
        if (rows > 0) busyAt = runningMs();
      },
    }),
  );
  const isAsking = (): boolean =>
    rig.instances.some(({ proxies }) =>
      proxies.database.sessions.some((one) => one.unanswered && !one.replicates),
    );
  // A heartbeat never lets it seem calm.
  await eventually(() => runningMs() - busyAt > calmMs && !isAsking(), 3 * calmMs);
  for (const stop of stops) stop();
}

async function deliver(rig: Rig, aggregate: string): Promise<void> {
  await rig.commit(aggregate);
  await rig.drain();
  await calm(rig);
}

/** Measured while the relay itself makes every send. */
async function measureLease(rig: Rig): Promise<number> {
  const { gate, pace } = rig.parts;
  const { leavesToRelay } = gate;
  gate.leavesToRelay = true;
  const leaseMs = await pace.lease(rig);
  gate.leavesToRelay = leavesToRelay;
  await calm(rig);
  return leaseMs;
}

/** Appends an event, and follows it through the writer and every instance until it and all else has arrived. */
async function carry(rig: Rig, journey: Journey, cast: Cast, event: TestEvent, undo: (() => unknown)[]) {
  const { gate, log, settings, writers } = rig.parts;
  const { steps } = journey.schedule;
  const writer = await writers.take();
  const author: Actor = {
    role: 'writer',
    kill: () => writers.kill(writer),
    pause: () => writers.pause(writer),
  };
  // An append in SQL is one transaction of the suite's own making.
  if (!('sql' in settings.append || settings.relayServes)) journey.follow(author, writer.database);
  writer.isVictim = () =>
    journey.strikes.some(({ step, actor }) => isWrite(step) || settings.relayServes || actor === author);
  undo.push(() => (writer.isVictim = undefined));

  // Polls wait for the commit, so that the first one after it is the one that finds the event.
  let isWritten = false;
  const isDue = deferred();
  const afterCommit = resolvesWithin(rig.glanceMs, isDue.promise).then(() => undefined);
  for (const { proxies } of settings.relayServes ? [] : rig.instances)
    undo.push(
      proxies.database.intercept({
        before: ({ opensTransaction }) =>
          opensTransaction && !journey.strikes.some(({ met }) => met) ? afterCommit : undefined,
      }),
    );
  cast.follow();
  const { move } = journey;
  journey.move = async (strike) => {
    if (strike.met) isDue.resolve();
    return (await move?.(strike)) ?? false;
  };

  let isSent = false;
  const answer = async (offer: Offer): Promise<Verdict> => {
    isSent = true;
    const [, sender = author] = [...cast.actors].find(([{ number }]) => number === offer.from) ?? [];
    const step = await journey.act(sender, () => offer.verdict !== undefined && offer.verdict !== 'accept');
    return step?.status
      ? { status: step.status, breaksOff: step.do !== 'error' }
      : ((step && AT_A_SEND[step.do]) ?? 'accept');
  };
  const harmless = steps.every(({ at }) => !at || isStatement(at));
  undo.push(gate.add((offer) => (causedBy(event)(offer) ? answer(offer) : undefined), { harmless }));

  await journey.open(cast.lead);
  const written = writers
    .begin([event], writer)
    .then((transaction) => transaction.end('commit'))
    .catch((error: unknown) => {
      if (!(error instanceof AppendFailed && journey.strikes.length > 0)) throw error;
    })
    .finally(() => {
      isWritten = true;
      isDue.resolve();
    });
  written.catch(() => undefined); // Reported where it is awaited.

  await journey.proceed(async (hasStruck) => {
    const isMoving = (): boolean => hasStruck() || journey.isBusy;
    do {
      // A sound design may hold everything back for as long as another transaction is open.
      if (cast.second.isOpen) {
        await eventually(() => hasStruck() || !journey.isBusy, Infinity);
        if (await rest(rig, () => isMoving() || isSent, 3))
          await rig.until(() => isMoving() || (isWritten && log.outstanding.size === 0));
        journey.barred = !(await rest(rig, isMoving)) && (!isWritten || log.deliveriesOf(event) === 0);
      } else {
        await eventually(() => hasStruck() || (isWritten && !journey.isBusy), Infinity);
        await rig.drain(isMoving);
        await rest(rig, isMoving);
      }
    } while (!hasStruck() && journey.isBusy);
  }, cast.lead);
  await cast.second.finish();
  await written;
}

/** Follows the instances with no event under way: as they poll, start or reconnect. */
async function idle(rig: Rig, journey: Journey, cast: Cast, { polls }: Lore): Promise<void> {
  cast.follow();
  await journey.open(cast.lead);
  const awaitPolls = async (sooner: () => boolean, periods: number): Promise<void> => {
    await eventually(() => sooner() || !journey.isBusy, Infinity);
    const isBack = (): boolean => journey.steps.slice(journey.from).some(({ key }) => polls.has(key));
    if (journey.victims.length > 0)
      await rig.until(() => sooner() || isBack(), polls.size > 0 ? undefined : 2 * rig.parts.pace.startMs);
    await rest(rig, sooner, periods);
    await eventually(() => sooner() || !journey.isBusy, Infinity);
  };
  // Housekeeping comes less often than a poll.
  await journey.proceed((hasStruck) => awaitPolls(hasStruck, 4), cast.lead);
  if (journey.isRecording) await awaitPolls(() => false, 1);
  await cast.second.finish();
}

async function travel(rig: Rig, journey: Journey, lore: Lore): Promise<void> {
  const { events, log, receiver, settings, writers } = rig.parts;
  const { journey: name, instances = 1, steps } = journey.schedule;
  if (instances > rig.instances.length) await rig.scaleTo(instances).then(() => rest(rig));
  const needsLease = steps.some((step) => step.do === 'pause' || step.do === 'expire');
  const leaseMs = needsLease ? await (lore.lease ??= measureLease(rig)) : 0;
  if (steps.some(isWrite)) await writers.prepare(2);
  const aggregate = `journey-${log.position}`;
  if (name === 'later') await deliver(rig, aggregate);
  // The last steps of an earlier event would pass for this one's.
  if (journey.isRecording) await (name === 'idle' && steps.length === 0 ? rest(rig) : calm(rig));
  const padded = (name === 'give-up' || name === 'replay') && receiver.refusesBySize;
  const event = events.create(aggregate, { padded, role: name === 'give-up' ? 'poison' : undefined });
  const cast = new Cast(rig, journey, event, leaseMs);
  const undo: (() => unknown)[] = [];
  try {
    if (name === 'idle') await idle(rig, journey, cast, lore);
    else if (name === 'give-up') await giveUp(rig, journey, cast, event, lore);
    else if (name === 'replay') await replayDeadLetter(rig, journey, event);
    else await carry(rig, journey, cast, event, undo);
    await journey.finished();
    await rig.drain();
    await (journey.isRecording && (name !== 'idle' || steps.length === 0) ? rest(rig) : calm(rig));
  } finally {
    journey.end();
    for (const step of undo) step();
  }
  // Only now, or it would hide a lost wake-up. It shows that the fault has left nothing stuck, unless a send has.
  const hasSent = journey.steps.slice(journey.from).some(isSend);
  const mayBlock = settings.promises.ordering !== 'none' && steps.some(({ at }) => at && isStatement(at));
  journey.isProbed = steps.slice(-1).some(isFault) && (!hasSent || mayBlock);
  if (journey.isProbed) await deliver(rig, aggregate);
  await receiver.catchUp();
}

export const trackOf = (rig: Rig, lore: Lore): Track => ({
  scope: rig.parts.scope,
  get instances() {
    return rig.instances.length;
  },
  travel: (journey) => travel(rig, journey, lore),
});
