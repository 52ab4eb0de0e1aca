import { tablesIn } from '../../faults/postgres/statements';
import { together } from '../../support/together';
import type { Play, Player } from './player';
import { distinct, identityOf, loosely, pointsIn, tablesOf, type Point, type Reading } from './points';
import { actorAt, isStatement, type Place, type Schedule } from './schedule';

const TRIES = 3;
/** Each step whose statement is gone multiplies the schedules. */
const MOST_STAND_INS = 16;

/** The points that take the place of one which the subject no longer reaches. */
function standInsFor(place: Place, { trace }: Play, reading: Reading): Point[] {
  const tables = new Set([
    ...tablesIn(place.key),
    ...tablesOf(trace.filter(({ named }) => named)),
    ...(reading.tables ?? []),
  ]);
  const points = pointsIn(trace, { ...reading, tables }).filter(
    (point) => point.actor === actorAt(place) && isStatement(point.place) === isStatement(place),
  );
  const same = points.filter((point) => point.place.key === place.key);
  const others = points.filter(({ matters }) => matters);
  // A poll is tried once, after the last landmark that it follows.
  const polls = (some: Point[]): Point[] =>
    distinct(some.filter(({ isBusy }) => !isBusy).reverse(), (one) => identityOf(loosely(one)));
  const chosen = same.length > 0 ? same : others;
  return [...distinct(chosen.filter(({ isBusy }) => isBusy)), ...polls(chosen)].slice(0, MOST_STAND_INS);
}

/**
 * Plays a saved schedule. Where a mend has changed or removed the statement of a step, that step is tried at each
 * statement which now follows the steps before it. Returns the plays that count.
 */
export async function replay(
  player: Player,
  request: { schedule: Schedule; name?: string },
  reading: Reading,
  /** The steps before this one are at stand-ins already. */
  settled = 0,
): Promise<Play[]> {
  const { schedule } = request;
  const label = 'a step of the saved schedule';
  const play = await player.play({ ...request, label, tries: settled > 0 ? TRIES : 2 });
  const { steps } = schedule;
  const step = steps[play.reached];
  if (play.result === 'passed' || play.failure || !step?.at || play.reached < settled) return [play];
  const before = { ...schedule, steps: steps.slice(0, play.reached) };
  const recording = await player.play({
    ...request,
    label,
    schedule: before,
    tries: TRIES,
    isRecording: true,
  });
  if (recording.failure) return [recording];
  const standIns = recording.result === 'passed' ? standInsFor(step.at, recording, reading) : [];
  const plays = await together(
    standIns.map(async ({ place, isBusy }) => {
      const moved = { ...schedule, steps: steps.with(play.reached, { ...step, at: place }) };
      const own = await replay(player, { ...request, schedule: moved }, reading, play.reached + 1);
      // Housekeeping that the recording met by chance need not come again.
      return own.filter(({ result }) => result !== 'barred' && (isBusy || result !== 'missed'));
    }),
  );
  return plays.flat().length > 0 ? plays.flat() : [play];
}
