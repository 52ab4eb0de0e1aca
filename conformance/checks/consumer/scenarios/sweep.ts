import { Explorer, plainly } from '../../../harness/sweep/explorer';
import type { Track } from '../../../harness/sweep/player';
import type { Actor, Journey } from '../../../harness/sweep/journey';
import { busy, type Point } from '../../../harness/sweep/points';
import { isFault, type Step } from '../../../harness/sweep/schedule';
import { times } from '../../../support/times';
import { deferred, eventually } from '../../../support/waiting';
import { spellingsOf, type ConsumerEvent } from '../rig/events';
import { GLANCE_MS, type Member } from '../rig/member';
import type { ConsumerRig } from '../rig/rig';
import { UNSEEN_ID, type ConsumerCheck } from './check';

const MOST_LANES = 3;
/** For a consumer that commits after so many messages, and never by the clock. */
const MOST_FILLERS = 1_000;
const OFFSET_POINT: Point = {
  place: { key: 'consumer commits' },
  actor: 'consumer',
  act: 'request to commit its offset',
  transition: 'consumer commits',
  isBusy: true,
  isFirm: true,
  isDependable: true,
  matters: true,
  changes: true,
  toEnd: 0,
};
const isAtOffset = ({ at }: Step): boolean => at?.key === OFFSET_POINT.place.key;

/** A second instance is there to take over from one that is paused or killed. */
async function crew(rig: ConsumerRig): Promise<ConsumerRig> {
  await rig.start();
  rig.demandReadableWire();
  if (rig.parts.settings.promises.instances === 'several') await rig.launch();
  return rig;
}

/** Waits for a commit past the event, and gives a consumer that counts messages more of them. */
async function provokeCommit(rig: ConsumerRig, event: ConsumerEvent): Promise<boolean> {
  const { events, habits, scope } = rig.parts;
  const committed = (): boolean => rig.committedPast(event);
  if (habits.commitsWhenIdle && (await eventually(committed, rig.commitWindowMs + rig.patienceMs)))
    return true;
  for (let sent = 0; sent < MOST_FILLERS && !committed(); sent += 50) {
    await rig.publish(times(50, () => events.create('filler')));
    await eventually(async () => committed() || (await rig.backlog()) === 0, rig.patienceMs);
  }
  // Only one that has applied them all has had its reason to commit.
  if (!committed()) await rig.drain();
  return scope.watch('an offset commit', 2 * rig.commitWindowMs, committed);
}

/** Keeps a paused instance out of its group until another has got as far as it can with the event, or with its follower. */
async function awaitSuccessor(
  rig: ConsumerRig,
  paused: Member,
  events: readonly ConsumerEvent[],
): Promise<void> {
  const { database, scope } = rig.parts;
  let arrived = false;
  const stops = rig.members
    .filter((member) => member !== paused)
    .flatMap((member) => events.map((event) => rig.onStatement(member, event, () => void (arrived = true))));
  const blocked = async (): Promise<boolean> => (await database.waitingConnections()) > 0;
  await paused.evict();
  await scope.watch('a successor to the paused instance', rig.patienceMs, async () => arrived || blocked());
  const isThrough = async () => (await rig.backlog()) === 0 || blocked();
  await scope.watch("the successor's work", 4 * GLANCE_MS, isThrough);
  for (const stop of stops) stop();
}

function trackOf(rig: ConsumerRig): Track {
  const members = new Map<Actor, Member>(
    rig.members.map((member) => [
      { role: 'consumer', kill: () => member.kill(), pause: () => member.pause() },
      member,
    ]),
  );
  const follow = (journey: Journey): void =>
    members.forEach(({ parts }, actor) => journey.follow(actor, parts.database));
  const { effects, events, scope } = rig.parts;
  const travel = async (journey: Journey): Promise<void> => {
    const { journey: name, steps } = journey.schedule;
    if (name === 'idle') {
      follow(journey);
      await scope.watch("the consumer's idle statements", 4 * GLANCE_MS);
      return;
    }
    const event = events.create('swept');
    const follower = events.create('follower', { after: event });
    if (name === 'repeat') await rig.apply([event]).then(() => rig.awaitQuiet());
    const published = deferred();
    let joins = 0;
    journey.names = spellingsOf(event);
    journey.whilePaused = async (actor) => {
      const paused = members.get(actor);
      await published.promise;
      if (paused) await awaitSuccessor(rig, paused, [event, follower]);
      joins = paused?.parts.kafka.seen.joins ?? 0;
    };
    follow(journey);
    if (steps.some(isAtOffset))
      rig.onCommit = async (member, struck) => {
        const [actor] = [...members].find(([, each]) => each === member) ?? [];
        if (!actor || !rig.committedPast(event)) return undefined;
        const action = (await journey.act(actor, struck, 'commits'))?.do;
        if (action === 'pause') await journey.finished();
        if (action === 'kill') return 'cut';
        return action === 'error' || action === 'cut' || action === 'lost-reply' ? action : undefined;
      };
    let isFollowed = false;
    const revived = new Set<object>();
    // The follower tempts the consumer to overtake the event, or to commit past it.
    const goOn = async (): Promise<void> => {
      if (!isFollowed) await rig.publish([follower]);
      isFollowed = true;
      published.resolve();
      for (const strike of journey.strikes) {
        const killed = strike.step.do === 'kill' && strike.actor && members.get(strike.actor);
        if (!killed || revived.has(strike)) continue;
        revived.add(strike);
        await rig.bringUp(killed);
      }
    };
    const awaitStep = async (isDone: () => boolean, step?: Step): Promise<void> => {
      if (step !== steps[0]) await goOn();
      const hasCome = (): boolean => !!step && !!journey.strikeOf(step);
      if (step && isAtOffset(step)) await provokeCommit(rig, event);
      else await eventually(async () => hasCome() || (await effects.read()).has(event), rig.patienceMs);
      if (hasCome()) await eventually(isDone, rig.patienceMs);
      // A repeat has no effect to wait for, and may need no statement.
      else if (!(await scope.watch('a statement about the event', 10 * GLANCE_MS, isDone)))
        await rig.awaitOffsets([event.partition]);
    };
    try {
      await journey.open();
      await rig.publish([event]);
      if (steps.length === 0) {
        await awaitStep(() => journey.steps.some(({ landmark }) => landmark));
        await rig.awaitQuiet();
        return;
      }
      await journey.proceed(awaitStep);
      await goOn();
    } finally {
      rig.onCommit = undefined;
      published.resolve();
    }
    await journey.finished();
    const paused = journey.strikes.findLast(({ step }) => step.do === 'pause')?.actor;
    const victim = paused && members.get(paused);
    // By the time it asks for partitions again, it has done what it would with the old ones.
    if (victim && joins > 0) await eventually(() => victim.parts.kafka.seen.joins > joins, rig.patienceMs);
    await rig.drain();
    journey.end();
    // Only now, or it would make up for a loss. It shows whether the inbox has come through the fault too.
    await rig.apply([event, events.create('last', { after: follower })]);
    await rig.awaitQuiet();
    await rig.logEffects();
  };
  return { scope, travel };
}

export const sweepCheck: ConsumerCheck = {
  id: 'consumer/sweep',
  level: 'required',
  seconds: 40,
  rule: "An error, a cut, a lost reply, a kill or a pause at any statement of a message's journey or of its recovery, or at its offset commit, leaves one effect.",
  remedy:
    'Write the inbox row and the effect in one transaction, retry it whole, and commit the offset after it.',
  async run(rig) {
    const { events, habits, run, scope, settings } = rig.parts;
    const explorer = new Explorer(trackOf(await crew(rig)), {
      check: 'consumer/sweep',
      run,
      lanes: Math.min(settings.concurrency, MOST_LANES),
      another: async () => trackOf(await crew(await rig.parts.another())),
      mostFaults: 2,
      weigh({ base, stretch }, { name, step, lead }, worth) {
        if (!isFault(step) || lead || name === 'stop' || (name === 'pause' && rig.members.length < 2))
          return undefined;
        if (stretch === 'recovery' || stretch === 'deeper') return worth;
        // A repeat has nothing to lose, so what counts is whether a failure makes it look new.
        return base.journey !== 'repeat' || name === 'error' || name === 'cut' ? 'now' : 'later';
      },
      lacks: ({ journey, steps }) =>
        (!['first', 'repeat'].includes(journey) || !steps.every(isFault)) && "it is not a consumer's",
    });
    await explorer.learnIdling();
    let commits = true as boolean;
    const { summary } = await explorer.explore(async () => {
      const probe = events.create('probe');
      await rig.apply([probe]);
      // One that has been seen to commit keeps its point, however slow it is now.
      commits = (await provokeCommit(rig, probe)) || habits.commitsWhenIdle === true;
      await rig.drain();
      await rig.awaitQuiet();
      let count = 0;
      for (const name of ['first', 'repeat'] as const) {
        const points = busy(await explorer.survey(undefined, plainly(name)));
        explorer.add(name, plainly(name), points, true);
        count += points.length;
      }
      const options = { evidence: () => count, hint: UNSEEN_ID };
      scope.faults.arm('circumstance', "the recording of the consumer's statements", options).confirm();
      if (commits) explorer.add('offset', plainly('first'), [OFFSET_POINT], true);
    });
    if (commits) return { summary };
    return { summary: `${String(summary)}; it committed no offset to Kafka, so none was faulted` };
  },
};
