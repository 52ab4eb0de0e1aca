import { Mismatch } from '../../../harness/check';
import { sweep, type Cell } from '../../../harness/sweep/grid';
import { Journey, type Ambush, type JourneyStep } from '../../../harness/sweep/journey';
import { pointsOf, type JourneyName, type Point } from '../../../harness/sweep/points';
import { times } from '../../../support/times';
import { deferred, eventually } from '../../../support/waiting';
import { mentions, spellingsOf, type ConsumerEvent } from '../rig/events';
import type { Member } from '../rig/member';
import { GLANCE_MS, type Rig } from '../rig/rig';
import { UNSEEN_ID, type ConsumerCheck } from './check';

const MOST_LANES = 3;
/** For a consumer that commits after so many messages, and never by the clock. */
const MOST_FILLERS = 1_000;
const OFFSET_POINT: Point = {
  id: 'offset/1',
  journey: 'first',
  actor: 'consumer',
  key: 'offset commit',
  act: 'request to commit its offset',
  landmark: true,
};

/** A second instance is there to take over from one that is paused or killed. */
async function crew(rig: Rig): Promise<Rig> {
  await rig.start();
  rig.demandReadableWire();
  if (rig.parts.settings.promises.instances === 'several') await rig.launch();
  return rig;
}

function follow(rig: Rig, names: Buffer[], idle?: ReadonlySet<string>, ambush?: Ambush): Journey {
  const journey = new Journey(names, idle, ambush);
  for (const { parts } of rig.members) journey.follow('consumer', parts.database, parts.number);
  return journey;
}

/** The statements that meet rows while there is nothing to do. */
async function idleKeys(rig: Rig): Promise<Set<string>> {
  const journey = follow(rig, []);
  await rig.parts.scope.watch("the consumer's idle statements", 4 * GLANCE_MS);
  journey.end();
  return new Set(journey.steps.flatMap(({ key, landmark }) => (landmark ? key : [])));
}

/** An event that is about to be published: for the first time, or again. */
async function traveller(rig: Rig, name: JourneyName): Promise<ConsumerEvent> {
  const event = rig.parts.events.create('swept');
  if (name === 'repeat') {
    await rig.apply([event]);
    await rig.awaitQuiet();
  }
  return event;
}

async function record(rig: Rig, name: JourneyName, idle: ReadonlySet<string>): Promise<Point[]> {
  const recordings: JourneyStep[][] = [];
  while (recordings.length < 2) {
    const event = await traveller(rig, name);
    const journey = follow(rig, spellingsOf(event), idle);
    await rig.apply([event]);
    await eventually(() => journey.steps.some(({ landmark }) => landmark), 10 * GLANCE_MS);
    await rig.awaitQuiet();
    journey.end();
    recordings.push(journey.steps);
  }
  await rig.judge();
  return pointsOf(name, recordings);
}

/** Waits for a commit past the event, and gives a consumer that counts messages more of them. */
async function provokeCommit(rig: Rig, event: ConsumerEvent): Promise<boolean> {
  const { events, habits } = rig.parts;
  const committed = (): boolean => rig.committedPast(event);
  if (habits.commitsWhenIdle) return eventually(committed, rig.commitWindowMs + rig.patienceMs);
  for (let sent = 0; sent < MOST_FILLERS && !committed(); sent += 50) {
    await rig.publish(
      times(50, () => events.create('filler')),
      { quietly: true },
    );
    await eventually(async () => committed() || (await rig.backlog()) === 0, rig.patienceMs);
  }
  return eventually(committed, GLANCE_MS);
}

/** Keeps a paused instance out of its group until another has got as far as it can with the event, or with its follower. */
async function awaitSuccessor(rig: Rig, paused: Member, events: readonly ConsumerEvent[]): Promise<void> {
  const { database, scope } = rig.parts;
  let arrived = false;
  const stops = rig.members
    .filter((member) => member !== paused)
    .map(({ parts }) =>
      parts.database.intercept({
        before: ({ bytes }) => void (arrived ||= events.some((event) => mentions(bytes, event))),
      }),
    );
  const blocked = async (): Promise<boolean> => (await database.waitingConnections()) > 0;
  await paused.evict();
  await scope.watch('a successor to the paused instance', rig.patienceMs, async () => arrived || blocked());
  await scope.watch(
    "the successor's work",
    4 * GLANCE_MS,
    async () => (await rig.backlog()) === 0 || blocked(),
  );
  for (const stop of stops) stop();
}

async function replay(rig: Rig, idle: ReadonlySet<string>, { point, fault, armed }: Cell): Promise<void> {
  const { effects, events, scope } = rig.parts;
  const event = await traveller(rig, point.journey);
  const follower = events.create('follower', { after: event });
  const resumed = deferred();
  let victim: Member | undefined;
  let resume: (() => void) | undefined;
  const spring = async (who?: number): Promise<void> => {
    victim = rig.members.find(({ parts }) => parts.number === who);
    scope.record(victim?.lane ?? 'consumer', 'fault', `meets the fault "${fault}" at ${point.id}`);
    if (fault === 'pause') resume = victim?.pause();
    if (fault === 'kill') await victim?.kill();
    armed.strike();
  };
  const journey = follow(rig, spellingsOf(event), idle, { point, fault, spring });
  if (point === OFFSET_POINT)
    rig.onCommit = async (member) => {
      if (!rig.committedPast(event)) return undefined;
      rig.onCommit = undefined;
      await spring(member.parts.number);
      if (fault === 'pause') return resumed.promise.then(() => undefined);
      return fault === 'kill' ? 'cut' : fault;
    };
  try {
    await rig.publish([event]);
    if (point === OFFSET_POINT) await provokeCommit(rig, event);
    else await eventually(async () => journey.sprung || (await effects.read()).has(event), rig.patienceMs);
    await eventually(() => armed.struck, victim ? rig.patienceMs : 10 * GLANCE_MS);
  } finally {
    journey.end();
    rig.onCommit = undefined;
  }
  // It tempts the consumer to overtake the event, or to commit past it.
  await rig.publish([follower]);
  if (victim && fault === 'kill') await rig.bringUp(victim);
  if (victim && resume) {
    const { seen } = victim.parts.kafka;
    await awaitSuccessor(rig, victim, [event, follower]);
    const before = seen.joins;
    resume();
    resumed.resolve();
    // By the time it asks for partitions again, it has done what it would with the old ones.
    if (before > 0) await eventually(() => seen.joins > before, rig.patienceMs);
  }
  await rig.drain();
  // Only now, or it would make up for a loss. It shows whether the inbox has come through the fault too.
  await rig.apply([event, events.create('last', { after: follower })]);
  await rig.awaitQuiet();
  await rig.judge();
}

/** Replays cells on one rig, and takes a fresh one after a failure, whose harm would fail every later cell. */
function lane(first: Rig, idle: ReadonlySet<string>, own?: Rig): (cell: Cell) => Promise<void> {
  let rig = own;
  return async (cell) => {
    const current = (rig ??= await crew(await first.parts.another()));
    try {
      await replay(current, idle, cell);
    } catch (error) {
      if (!(error instanceof Mismatch)) throw error;
      rig = undefined;
      await current.parts.close();
      throw error;
    }
  };
}

export const sweepCheck: ConsumerCheck = {
  id: 'consumer/sweep',
  level: 'required',
  seconds: 40,
  rule: "An error, a cut, a lost reply, a kill or a pause at any statement of a message's journey, or at its offset commit, leaves one effect.",
  remedy:
    'Write the inbox row and the effect in one transaction, retry it whole, and commit the offset after it. The Rerun line tries that one point.',
  async run(rig) {
    const { events, run, scope, settings } = rig.parts;
    await crew(rig);
    const idle = await idleKeys(rig);
    const statements = [...(await record(rig, 'first', idle)), ...(await record(rig, 'repeat', idle))];
    scope.faults
      .arm('circumstance', "the recording of the consumer's statements", {
        evidence: () => statements.length,
        hint: UNSEEN_ID,
      })
      .confirm();
    const probe = events.create('probe');
    await rig.apply([probe]);
    const commits = await provokeCommit(rig, probe);
    await rig.drain();
    const { summary } = await sweep(scope, {
      points: commits ? [...statements, OFFSET_POINT] : statements,
      only: run.point,
      // A repeat has nothing to lose, so what counts is whether a failure makes it look new.
      applies: ({ journey }, fault) =>
        journey === 'repeat'
          ? fault === 'error' || fault === 'cut'
          : fault !== 'pause' || rig.members.length > 1,
      lanes: times(Math.min(settings.concurrency, MOST_LANES), (index) =>
        lane(rig, idle, index ? undefined : rig),
      ),
    });
    return {
      summary: commits ? summary : `${String(summary)}; it committed no offset to Kafka, so none was faulted`,
    };
  },
};
