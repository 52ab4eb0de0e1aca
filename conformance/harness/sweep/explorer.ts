import path from 'node:path';
import { isGrave, type Finding } from '../../../reports/model';
import { harmRank } from '../../../reports/wording';
import { sha256 } from '../../support/sha256';
import { times } from '../../support/times';
import { together } from '../../support/together';
import { eventually } from '../../support/waiting';
import { demandNone, NotRun, SetupError, type Observation } from '../check';
import type { RunContext } from '../suite';
import { depthOf, Frontier, type Cell, type Policy } from './frontier';
import { Player, type Failure, type Play, type Request, type Stage, type Track } from './player';
import { busy, describePoint, distinct, isSend, loosely, pointsIn, sharedPoints, tablesOf } from './points';
import type { Point, Reading, Trace } from './points';
import { replay } from './replay';
import { isFault, type JourneyName, type Schedule } from './schedule';
import { saveSchedule } from './schedule-file';
import { firstToRecur, shrink } from './shrink';
import { storyLines } from './story';
import { TACTICS } from './tactics';

const TRIES = 3;
const MOST_RECORDINGS = 5;
/** Each failure may cost a whole deadline, and one bug fails many cells. Only those count that fail the run, and no duplicate. */
const MOST_FAILURES = 12;
const MOST_GRAVE = 4;
/** Some clients name a statement's parts anew each time, and would reveal new ones without end. */
const MOST_REVEALED = 16;
const MOST_DEPTH = 4;

export interface Plan extends Stage, Policy, Pick<Reading, 'dedicated'> {
  /** The id of the check that plays a schedule which is saved here. */
  readonly check: string;
  readonly run: RunContext;
  /** What a saved schedule needs and this subject lacks. */
  lacks(schedule: Schedule): string | false;
}

/** When each check's search ends, so that another attempt at it does not begin the time anew. */
const deadlines = new WeakMap<RunContext, Map<string, number>>();
const fingerprint = ({ journey, instances = 1, steps }: Schedule): string =>
  sha256(JSON.stringify([journey, instances, steps]));

/** Finds the points of a subject, tries faults and moves at them and at what those reveal, and cuts down what fails. */
export class Explorer {
  /** What the subject does with nothing to do. */
  idling: Trace = [];
  /** The keys of those steps. */
  readonly polls = new Set<string>();
  private readonly player: Player;
  private readonly frontier: Frontier;
  private readonly tables = new Set<string>();
  private readonly transitions = new Set<string>();
  private readonly passed = new Set<string>();
  private readonly failures: Failure[] = [];
  private readonly reading: Reading;
  private readonly ids: string[] = [];
  private readonly surveys: Promise<void>[] = [];
  /** Whatever is under way may yet add to the frontier. */
  private readonly work = { underWay: 0, ended: 0 };
  private revealed = 0;

  constructor(
    first: Track,
    private readonly plan: Plan,
  ) {
    this.player = new Player(first, plan);
    this.frontier = new Frontier(plan, plan.run.seed);
    this.reading = { dedicated: plan.dedicated, tables: this.tables, polls: this.polls };
  }

  /** Whether the points of that stretch are of any use to this run. */
  wants(stretch: string): boolean {
    const { point } = this.plan.run;
    return this.decisive().length === 0 && (point?.startsWith(`${stretch}/`) ?? true);
  }

  /** Learns which statements meet rows while there is nothing to do, and so are no landmarks. */
  async learnIdling(isSlow = false): Promise<void> {
    const { point, schedule } = this.plan.run;
    const recording = this.record(undefined, plainly('idle'));
    // Behind a slow poll that is a long wait, which the other lanes can use to start.
    const opens = isSlow && (point ?? schedule) === undefined;
    await together<unknown>([recording, ...(opens ? [this.player.openLanes()] : [])]);
    this.idling = (await recording) ?? [];
    for (const { key, landmark } of this.idling) if (landmark) this.player.idle.add(key);
    for (const { key } of this.idling) this.polls.add(key);
    for (const table of tablesOf(this.idling)) this.tables.add(table);
  }

  /** What the subject does after the schedule's last step. Nothing where that comes to harm. */
  async record(name: string | undefined, schedule: Schedule, isOwed = true): Promise<Trace | undefined> {
    const text = schedule.steps.length > 0 ? `the fault that opens "${String(name)}"` : undefined;
    const play = await this.play({
      schedule,
      name,
      text,
      tries: isOwed ? TRIES : 1,
      isOwed,
      isRecording: true,
    });
    return play.failure?.thrown || play.result === 'missed' ? undefined : play.trace;
  }

  /** Records until two recordings in a row agree, so that one which a busy machine bent costs the sweep no point. */
  async survey(name: string | undefined, schedule: Schedule): Promise<Point[]> {
    const traces = await together(times(Math.min(2, this.plan.lanes), () => this.record(name, schedule)));
    let best: Point[] = [];
    for (;;) {
      const pair = traces.slice(-2).filter((trace) => trace !== undefined);
      if (traces.includes(undefined)) return best;
      for (const table of tablesOf(pair.flat().filter(({ named }) => named))) this.tables.add(table);
      const shared = pair.length > 1 ? sharedPoints(pair, this.reading) : [];
      if (busy(shared).length > busy(best).length || best.length === 0) best = shared;
      const agree =
        pair.length > 1 &&
        pair.some((one) => busy(sharedPoints([one], this.reading)).length <= busy(best).length);
      if (agree || traces.length >= MOST_RECORDINGS) return best;
      traces.push(await this.record(name, schedule));
    }
  }

  /** The points of a single recording that are about the outbox, each transition once. */
  pointsIn(trace: Trace = [], from = 0): Point[] {
    for (const table of tablesOf(trace.filter(({ named }) => named))) this.tables.add(table);
    return distinct(
      pointsIn(trace, this.reading)
        .slice(from)
        .filter(({ matters }) => matters),
      ({ transition }) => transition,
    );
  }

  /** Makes rows of the points that `base` leads to. */
  add(stretch: string, base: Schedule, points: readonly Point[], isSure = false): void {
    const earlier = new Set(this.transitions);
    for (const [index, point] of points.entries()) {
      const id = `${stretch}/${index + 1}`;
      // A read that comes again in one stretch is a poll. A write that does is another step.
      const isRepeat = (point.isFirm ? earlier : this.transitions).has(point.transition);
      this.frontier.add({
        id,
        stretch,
        base,
        point,
        isSure: isSure && point.isFirm && point.isDependable,
        isRepeat,
      });
      this.transitions.add(point.transition);
      this.ids.push(id);
    }
  }

  /** The same, for points that take so long to find that the search should begin without them. */
  addLater(stretch: string, base: Schedule, points: Promise<Point[]>): void {
    const added = this.busyWith(points.then((found) => this.add(stretch, base, found)));
    added.catch(() => undefined); // Reported where it is awaited.
    this.surveys.push(added);
  }

  /** Searches from the points that `survey` adds, or plays the run's saved schedule. Leaves the grid in the scope. */
  async explore(survey: () => Promise<unknown>): Promise<Observation> {
    const { schedule, point } = this.plan.run;
    if (schedule) return this.replay(schedule, schedule.name);
    await survey().catch(async (error: unknown) => {
      await Promise.allSettled(this.surveys);
      throw error;
    });
    if (point !== undefined) await together(this.surveys);
    if (point !== undefined && !this.frontier.keepOnly(point) && this.failures.length === 0)
      throw new SetupError(
        `--point "${point}" is not in this sweep. Give a point (${this.ids.join(', ')}), ` +
          `a slash and a fault or move (${TACTICS.map(({ name }) => name).join(', ')}).`,
      );
    try {
      await together([this.search(), ...this.surveys]);
    } finally {
      this.player.root.sweep = this.frontier.sweep;
    }
    await this.tell(point === undefined);
    const { points, depths } = this.frontier.sweep;
    const sum = (what: 'played' | 'skipped' | 'left'): number =>
      depths.reduce((all, one) => all + one[what], 0);
    const deepest = depths.findLast(({ played }) => played > 0)?.steps ?? 0;
    return {
      summary:
        `${points.length} points; schedules played: ${sum('played')}, of up to ${deepest} step${deepest === 1 ? '' : 's'}; ` +
        `${sum('skipped')} skipped that cannot differ, ${sum('left')} left`,
    };
  }

  /** Plays schedules that were written by hand, one after another. */
  async playAll(requests: readonly Request[]): Promise<void> {
    for (const request of requests) if ((await this.play(request)).failure?.thrown) break;
    await this.tell(false, false);
  }

  /** Looks among the schedules for one that fails as something else has, and tells its story. Their findings do not count. */
  async reproduce({ key, harm }: Finding, schedules: readonly Schedule[]): Promise<void> {
    const { player, plan } = this;
    const request = { label: 'a schedule that may do the same', tries: 1, isMuted: true };
    for (const waiting = [...schedules]; waiting.length > 0;) {
      const plays = await together(
        waiting.splice(0, plan.lanes).map((schedule) => player.play({ ...request, schedule })),
      );
      const same = plays.find(({ failure }) => failure?.kind === key && failure?.story.isWhole)?.failure;
      if (!same) continue;
      const { failure, needed } = await shrink(player, same, () => false);
      const saved = await this.save(failure, harm);
      const replayed = saved.length > 0 ? [`This does the same: ${plan.run.rerun(plan.check, saved)}`] : [];
      player.root.story = [...storyLines(failure.story, needed, harm), ...replayed];
      return;
    }
  }

  private async replay(schedule: Schedule, name?: string): Promise<Observation> {
    const lack = this.plan.lacks(schedule);
    if (lack) throw new SetupError(`The schedule cannot be played here, since ${lack}.`);
    const { journey, instances, steps } = schedule;
    const saved = { journey, instances, steps };
    const plays = await replay(this.player, { schedule: saved, name }, this.reading);
    this.failures.push(...plays.flatMap(({ failure }) => failure ?? []));
    await this.tell(false);
    const missed = plays.find(({ result }) => result === 'missed' || result === 'barred');
    if (missed && this.failures.length === 0) {
      const step = missed.request.schedule.steps[missed.reached];
      throw new NotRun(
        step
          ? `Step ${missed.reached + 1} of the schedule could not be played: ${step.do}${step.at ? ` at "${step.at.key}"` : ''}.`
          : 'The machine was too busy for the schedule to show anything.',
      );
    }
    const isExact = plays.every(({ request }) => request.schedule === saved);
    const moved = `, in ${plays.length} ways, since a statement of the schedule is no longer where it was`;
    return { summary: `every step of the schedule was played${isExact ? '' : moved}` };
  }

  private async play(request: Request): Promise<Play> {
    const play = await this.player.play(request);
    if (play.result === 'passed') this.passed.add(fingerprint(request.schedule));
    if (play.failure) {
      this.failures.push(play.failure);
      await play.failure.conclude();
    }
    return play;
  }

  /** A failure that only warns, or is waived, must not end a search that could still find one that counts. */
  private decisive(): Failure[] {
    return this.failures.filter((failure) => failure.thrown && this.counts(failure));
  }

  private counts({ findings }: Failure): boolean {
    return this.plan.run.fails(this.plan.check, findings);
  }

  private async search(): Promise<void> {
    const { check, run, lanes } = this.plan;
    const known = deadlines.get(run) ?? new Map<string, number>();
    deadlines.set(run, known);
    // The time is on top of what every run plays, or a slow subject would get nothing for it.
    const goesDeeper = (): boolean => {
      known.set(check, known.get(check) ?? performance.now() + (run.exploreMs ?? -Infinity));
      return performance.now() < (known.get(check) ?? 0);
    };
    const { work } = this;
    let isBroken = false;
    const isOver = (): boolean => {
      if (isBroken || run.signal?.aborted) return true;
      const decisive = this.decisive();
      const grave = decisive.filter(({ worst }) => isGrave(worst?.harm));
      return decisive.length >= MOST_FAILURES || grave.length >= MOST_GRAVE;
    };
    const lane = async (): Promise<void> => {
      for (let cell: Cell | undefined; !isOver();) {
        cell = this.frontier.next(goesDeeper, cell);
        if (!cell && work.underWay === 0) return;
        const seen = work.ended;
        await (cell ? this.busyWith(this.try(cell)) : eventually(() => work.ended > seen, Infinity));
      }
    };
    await together(
      times(lanes, () =>
        lane().catch((error: unknown) => ((isBroken = true), Promise.reject(error as Error))),
      ),
    );
  }

  private busyWith(task: Promise<void>): Promise<void> {
    this.work.underWay += 1;
    return task.finally(() => {
      this.work.underWay -= 1;
      this.work.ended += 1;
    });
  }

  private async try(cell: Cell): Promise<void> {
    const { row, tactic, name, schedule } = cell;
    const { point: only, exploreMs } = this.plan.run;
    const isOwed = (row.isSure && cell.worth === 'now') || only !== undefined;
    const isNamed = row.stretch !== 'recovery' && row.stretch !== 'deeper';
    const where = `${tactic.text} ${describePoint(row.point)}`;
    const play = await this.play({
      schedule,
      name,
      text: isNamed ? `${where} (--point ${name})` : `${where}, after an earlier step`,
      label: row.stretch === 'deeper' ? `${tactic.name}, in a longer schedule` : `${name}, ${where}`,
      tries: isOwed ? TRIES : row.stretch === 'deeper' ? 1 : 2,
      isOwed,
    });
    if (play.result === 'barred') return void (cell.worth = 'same');
    cell.result = play.result;
    if (play.result === 'missed' && !isOwed && !play.isDoubtful && !row.isSure) this.frontier.abandon(row);
    if (play.result !== 'passed' || only !== undefined || depthOf(schedule) >= MOST_DEPTH) return;
    // A client has code of its own for a connection that broke under a send.
    const isCutSend = (one: Point): boolean => tactic.name === 'cut' && isSend(row.point) && isSend(one);
    const points = pointsIn(play.trace, this.reading)
      .filter(({ matters }) => matters)
      .map((one) => (isCutSend(one) ? { ...one, transition: `${one.transition} after a cut` } : one));
    const isFirstFault = isNamed && isFault(tactic.step) && cell.worth === 'now';
    for (const point of isFirstFault || exploreMs ? points : []) {
      if (this.transitions.has(point.transition) || this.revealed >= MOST_REVEALED) continue;
      this.revealed += 1;
      const isRepeat =
        [...this.transitions].some((one) => one.startsWith(`${point.place.key} `)) && !point.changes;
      this.transitions.add(point.transition);
      // Named for what it is, since chance decides which schedule reveals it first.
      const id = `recovery/${sha256(point.transition).slice(0, 6)}`;
      this.frontier.add({
        id,
        stretch: 'recovery',
        base: schedule,
        point: loosely(point),
        isSure: false,
        isRepeat,
      });
    }
    if (exploreMs === undefined) return;
    const polls = distinct(points.filter(({ isBusy }) => !isBusy).map(loosely));
    for (const point of [...distinct(busy(points)), ...polls])
      this.frontier.add({
        id: 'deeper',
        stretch: 'deeper',
        base: schedule,
        point,
        isSure: false,
        isRepeat: false,
      });
  }

  /** Leaves the story of the worst failure in the scope, and throws what no log holds. */
  private async tell(shrinks: boolean, saves = true): Promise<void> {
    const { failures, player } = this;
    await together(failures.map((failure) => failure.conclude()));
    // One that came to harm on the way to its step is the least likely to do so again.
    const length = ({ request, story }: Failure): number =>
      request.schedule.steps.length + (story.isWhole ? 0 : MOST_DEPTH);
    const rank = ({ worst }: Failure): number => harmRank(worst ?? {});
    const counting = failures.filter((failure) => this.counts(failure));
    const sorted = (counting.length > 0 ? counting : failures).toSorted(
      (a, b) => rank(a) - rank(b) || length(a) - length(b),
    );
    const [worst] = sorted;
    if (!worst) return;
    const digs = shrinks && !this.plan.run.signal?.aborted;
    const chosen = digs
      ? await firstToRecur(
          player,
          sorted.filter((one) => rank(one) === rank(worst)),
        )
      : worst;
    const { failure, needed, others } =
      digs && chosen
        ? await shrink(player, chosen, (schedule) => this.passed.has(fingerprint(schedule)))
        : { failure: worst, needed: [], others: [] };
    player.root.featured = failure.scope;
    player.root.story = storyLines(failure.story, needed, failure.worst?.harm);
    if (!chosen)
      player.root.story.push(
        'Played alone, it passed: it also takes chance, or what earlier schedules left behind.',
      );
    const saved = saves && chosen ? await this.save(failure) : [];
    if (saved.length > 0) player.root.rerunWith = saved;
    const rest = failures.filter((one) => one !== failure && !one.scope.superseded);
    demandNone([failure, ...rest, ...others].flatMap(({ mismatches }) => mismatches));
  }

  /** Returns the words that play it again. A folder that cannot be written must not hide the finding. */
  private async save({ request: { schedule, name }, worst }: Failure, harm = worst?.harm): Promise<string[]> {
    const { check, run } = this.plan;
    const folder = path.join(run.outDirectory, 'schedules');
    return saveSchedule(folder, harm ?? 'failed', { check, name, ...schedule }).then(
      (file) => ['--schedule', path.relative('.', file)],
      () => [],
    );
  }
}

export const plainly = (journey: JourneyName): Schedule => ({ journey, steps: [] });
