import { isGrave } from '../../../reports/model';
import { harmRank } from '../../../reports/wording';
import { together } from '../../support/together';
import type { Failure, Play, Player, Request } from './player';
import { isWrite, type Schedule, type Step } from './schedule';

/** Each round plays its candidates side by side, and may cost one deadline. */
const MOST_ROUNDS = 4;
const MOST_CONFIRMED = 4;

export interface Shrunk {
  readonly failure: Failure;
  /** The steps without which its schedule was seen to pass. */
  readonly needed: readonly Step[];
  /** Failures of another kind that came up on the way. */
  readonly others: readonly Failure[];
}

/** The simplest first. Commits that no place holds would race by chance, so none is left on its own. */
function candidatesOf(schedule: Schedule): { schedule: Schedule; without?: Step }[] {
  const { steps } = schedule;
  const dropped = steps.map((step) => {
    const rest = steps.filter((other) => other !== step);
    const isLoose = rest.every((one) => !one.at && isWrite(one));
    return { schedule: { ...schedule, steps: isLoose ? [] : rest }, without: step };
  });
  const needsRival = steps.some((step) => step.do === 'rival' || step.do === 'pause');
  const alone = schedule.instances === 2 && !needsRival ? [{ schedule: { ...schedule, instances: 1 } }] : [];
  return [...dropped, ...alone];
}

/** Plays schedules in place of a failure's own, each on a subject that has had no other. */
const playInstead = (player: Player, { request }: Failure, change: Partial<Request>): Promise<Play> =>
  player.play({
    ...request,
    ...change,
    label: 'a schedule like one that failed',
    tries: 1,
    isOwed: false,
    afresh: true,
  });

const isAlike = (one: Failure | undefined, { kind }: Failure): boolean =>
  one?.kind === kind && one.story.isWhole;

/** The first of the failures that needs neither chance nor what earlier schedules left behind. */
export async function firstToRecur(
  player: Player,
  failures: readonly Failure[],
): Promise<Failure | undefined> {
  const waiting = failures.slice(0, MOST_CONFIRMED);
  while (waiting[0]?.hasPast) {
    const batch = waiting.splice(0, player.lanes);
    const recurs = await together(
      batch.map(async (one) => isAlike((await playInstead(player, one, { isMuted: true })).failure, one)),
    );
    if (recurs.includes(true)) return batch[recurs.indexOf(true)];
  }
  return waiting[0];
}

/** Cuts a failing schedule down until every step is needed. `passes` knows the schedules that need not be played again. */
export async function shrink(
  player: Player,
  original: Failure,
  passes: (schedule: Schedule) => boolean,
): Promise<Shrunk> {
  const others: Failure[] = [];
  let best = original;
  let needed: Step[] = [];
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const candidates = candidatesOf(best.request.schedule);
    const plays = await together(
      candidates.map(async ({ schedule }) =>
        passes(schedule) ? undefined : playInstead(player, original, { schedule }),
      ),
    );
    const failures = plays.flatMap((play) => play?.failure ?? []);
    const next = failures.find((one) => isAlike(one, original));
    const news = failures.filter((one) => one.kind !== original.kind && isGrave(one.worst?.harm));
    const spare = [...failures, ...(next ? [best] : [])].filter((one) => one !== next && one !== original);
    others.push(...news);
    await together(spare.map((one) => (news.includes(one) ? one.conclude() : one.discard())));
    if (!next) {
      const isClean = (play?: Play): boolean => !play?.failure && !play?.isDoubtful;
      needed = candidates.flatMap(({ without }, index) => (without && isClean(plays[index]) ? without : []));
      break;
    }
    best = next;
  }
  await best.conclude();
  const isAsBad = harmRank(best.worst ?? {}) <= harmRank(original.worst ?? {});
  if (best !== original) await (isAsBad ? original : best).discard();
  return isAsBad ? { failure: best, needed, others } : { failure: original, needed: [], others };
}
