import { demandNone, Mismatch } from '../../../harness/check';
import { sweep, type Cell } from '../../../harness/sweep/grid';
import { Journey, type JourneyStep } from '../../../harness/sweep/journey';
import { pointsOf, type JourneyName, type Point } from '../../../harness/sweep/points';
import { senderName } from '../../../history/describe';
import { times } from '../../../support/times';
import type { Rig } from '../rig/rig';
import { demandReadableWire, type BlackBoxCheck } from '../scenarios/check';
import { startWithWriters } from '../scenarios/steps';
import { walk } from './walk';

const MOST_LANES = 4;

/** A second instance is there to take over from one that is paused or killed. */
async function crew(rig: Rig): Promise<Rig> {
  await startWithWriters(rig);
  await rig.scaleTo(2);
  return rig;
}

/** The statements that meet rows while there is nothing to do. */
async function idleKeys(rig: Rig, tries = 5): Promise<Set<string>> {
  const sends = rig.parts.gate.watch(() => true);
  await rig.watchFor('the relay to go idle');
  const journey = new Journey([]);
  for (const { proxies } of rig.instances) journey.follow('relay', proxies.database);
  await rig.watchFor("the relay's idle statements");
  journey.end();
  // A probe was still on its way, and the work on it is no idling.
  if (sends.length > 0 && tries > 1) return idleKeys(rig, tries - 1);
  return new Set(journey.steps.flatMap(({ key, landmark }) => (landmark ? key : [])));
}

async function record(rig: Rig, name: JourneyName, idle: ReadonlySet<string>): Promise<Point[]> {
  const recordings: JourneyStep[][] = [];
  while (recordings.length < 2) {
    const walking = walk(rig, name, idle);
    await walking.written;
    await rig.drain();
    await rig.watchFor('the last write of a journey');
    walking.end();
    recordings.push(walking.journey.steps);
  }
  await rig.judge();
  return pointsOf(name, recordings, ['writer']);
}

async function replay(rig: Rig, idle: ReadonlySet<string>, { point, fault, armed }: Cell): Promise<void> {
  const { pace, recorder, writers } = rig.parts;
  const leaseMs = await pace.lease(rig);
  let resume: (() => void) | undefined;
  let ending: ReturnType<typeof recorder.lasting> | undefined;
  const spring = async (who = 0): Promise<void> => {
    ending = recorder.lasting(senderName(who), `meets the fault "${fault}" at ${point.id}`);
    const instance = rig.instances.find(({ number }) => number === who);
    const writer = instance ? undefined : walking.writer();
    if (writer) writer.faulted = true;
    if (fault === 'pause') resume = instance?.pause() ?? (writer && writers.pause(writer));
    if (fault === 'kill') {
      await instance?.kill();
      instance?.start();
    }
    if (writer && fault === 'kill') armed.strike(Number(await writers.kill(writer)));
    else armed.strike(Number(fault !== 'pause' || resume !== undefined));
  };
  const walking = walk(rig, point.journey, idle, { point, fault, spring });
  const { event, journey } = walking;
  const delivered = (): boolean => recorder.deliveriesOf(event) > 0;
  try {
    await Promise.race([
      rig.until(() => armed.struck || delivered()),
      walking.written.then(() => new Promise(() => undefined)),
    ]);
    await rig.until(() => armed.struck, journey.sprung ? rig.recoveryMs : 2 * rig.glanceMs);
    // A follower tempts the relay to overtake, and shows that the aggregate is not stuck.
    const following = walking.written.then(() => rig.commit(event.aggregate));
    following.catch(() => undefined);
    if (resume) {
      const sendsBefore = recorder.deliveriesOf(event);
      const takenOver = (): boolean =>
        recorder.deliveriesOf(event) > sendsBefore + Number(point.sql === undefined);
      if (await rig.watchFor('a claim to run out under a pause', leaseMs + rig.glanceMs, takenOver))
        await rig.watchFor("the successor's marks", rig.glanceMs / 2);
      resume();
    }
    await following;
    await rig.drain();
  } finally {
    walking.end();
  }
  ending?.('has come through the fault');
  await rig.judge();
  rig.confirmDuplicates();
  demandNone(rig.objections);
}

/** Replays cells on one rig, and takes a fresh one after a failure, which may have left the relay stuck. */
function lane(first: Rig, idle: ReadonlySet<string>, own?: Rig): (cell: Cell) => Promise<void> {
  let rig = own;
  return async (cell) => {
    const current = (rig ??= await crew(await first.parts.another()));
    try {
      await replay(current, idle, cell);
    } catch (error) {
      if (!(error instanceof Mismatch)) throw error;
      current.objections = [];
      rig = undefined;
      await current.parts.close();
      throw error;
    }
  };
}

export const sweepCheck: BlackBoxCheck = {
  id: 'black-box/sweep',
  level: 'hardening',
  seconds: 40,
  rule: "An error, a cut, a lost reply, a kill or a pause at any statement or send of an event's journey does no harm.",
  remedy: 'Make the named step safe to fail, repeat or never return. The Rerun line tries that one point.',
  async run(rig) {
    const { pace, run, scope, settings } = rig.parts;
    await rig.start();
    demandReadableWire(rig);
    // Measured first, while the relay itself makes every send.
    await pace.lease(rig);
    rig.parts.gate.leavesToRelay = false;
    // Recorded with one instance: whether a rival also reads the row is chance, which no replay could count on.
    const idle = await idleKeys(rig);
    const points = [...(await record(rig, 'first', idle)), ...(await record(rig, 'retry', idle))];
    await rig.scaleTo(2);
    if (rig.instances.length > 1) for (const key of await idleKeys(rig)) idle.add(key);
    if (settings.relay.marksRows)
      scope.faults.arm('circumstance', "the recording of the relay's statements", {
        evidence: () => points.some(({ sql }) => sql !== undefined),
        hint: 'The relay must connect to the address that it is given.',
      });
    const lanes = times(Math.min(rig.parts.width, MOST_LANES), (index) =>
      lane(rig, idle, index ? undefined : rig),
    );
    return sweep(scope, { points, only: run.point, lanes });
  },
};
