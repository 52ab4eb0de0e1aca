import { unsafeUniformIntDistribution, xoroshiro128plus } from 'pure-rand';
import type { Sweep, SweepCell } from '../../../reports/model';
import { sha256 } from '../../support/sha256';
import { times } from '../../support/times';
import { describePoint, type Point } from './points';
import { isFault, isWrite, type Schedule } from './schedule';
import { TACTICS, type Tactic, type Worth } from './tactics';

/** Far more than a day's search plays. Those beyond are only counted. */
const MOST_WAITING = 50_000;

/** A point, and the schedule that leads to it. */
export interface Row {
  /** As in `retry/3`. */
  readonly id: string;
  /** The first part of the id. `recovery` is what a fault of the sweep revealed, and `deeper` what only `--explore` tries. */
  readonly stretch: string;
  readonly base: Schedule;
  readonly point: Point;
  /** Every recording had it, so the check has no verdict unless the point is reached. */
  readonly isSure: boolean;
  /** An earlier row has the same transition. */
  readonly isRepeat: boolean;
}

/** What is worth doing to a kind of subject. */
export interface Policy {
  /** `worth` is what holds for any subject. Returns nothing for a tactic that makes no sense there. */
  weigh(row: Row, tactic: Tactic, worth: Worth): Worth | undefined;
  /** Says how many instances run, and adds what is to follow the last step. */
  complete?(schedule: Schedule, row: Row, tactic: Tactic): Schedule;
  /** A subject may rightly give up on an event that meets more. */
  readonly mostFaults: number;
}

export interface Cell {
  readonly row: Row;
  readonly tactic: Tactic;
  /** As in `retry/3/kill`. */
  readonly name: string;
  readonly schedule: Schedule;
  /** The same for orders that end in the same action at the same point. Those tried least come first. */
  readonly ending: string;
  worth: Worth;
  result?: Exclude<SweepCell, 'none'>;
}

/** Statements are long, and a search knows tens of thousands of orders. */
const digestOf = (parts: unknown[]): string => sha256(JSON.stringify(parts));

/** The steps that are taken at a place. */
export const depthOf = ({ steps }: Schedule): number => steps.filter(({ at }) => at).length;

/** Below zero. Giving up takes longest, and would otherwise keep the end of the search waiting. */
const turnOf = ({ row, schedule }: Cell): number =>
  schedule.journey === 'give-up' ? -3 : (schedule.instances ?? 1) + Number(row.isRepeat) / 2 - 3;

/** Every schedule that is known to be worth playing, and what became of each. */
export class Frontier {
  private readonly cells: Cell[] = [];
  private readonly waiting = new Set<Cell>();
  private readonly orders = new Set<string>();
  private readonly tried = new Map<string, number>();
  private readonly overflow: number[] = [];
  private readonly random;

  constructor(
    private readonly policy: Policy,
    seed: number,
  ) {
    this.random = xoroshiro128plus(seed);
  }

  add(row: Row): void {
    const { base, point } = row;
    const placed = base.steps.filter(({ at }) => at);
    for (const tactic of TACTICS) {
      const { lead, step } = tactic;
      // The second writer has one transaction at a time, so a lead takes the place of a follower.
      const before = lead
        ? base.steps.filter((one, index) => index === 0 || one.at || !isWrite(one))
        : base.steps;
      if (lead && before.some(isWrite)) continue;
      if ([...base.steps, step].filter(isFault).length > this.policy.mostFaults) continue;
      const isDeeper = row.stretch === 'deeper';
      const weighed = this.policy.weigh(row, tactic, tactic.worth(point));
      const worth = isDeeper && weighed === 'now' ? 'later' : weighed;
      if (!worth || (isDeeper && worth === 'same')) continue;
      const ending = digestOf([tactic.name, point.transition, point.place.after?.key]);
      // Of the steps before, the last one's place and the others' actions are taken to make the difference.
      const order = digestOf([
        base.journey,
        base.steps.map((one) => [one.do, one.sameAggregate]),
        placed.at(-1)?.at?.key,
        ending,
      ]);
      if (isDeeper && this.orders.has(order)) continue;
      const steps = [...(lead ? [lead] : []), ...before, { ...step, at: point.place }];
      const schedule = this.policy.complete?.({ ...base, steps }, row, tactic) ?? { ...base, steps };
      if (isDeeper && this.waiting.size >= MOST_WAITING) {
        this.overflow[placed.length] = (this.overflow[placed.length] ?? 0) + 1;
        continue;
      }
      const cell = { row, tactic, name: `${row.id}/${tactic.name}`, schedule, ending, worth };
      this.orders.add(order);
      this.cells.push(cell);
      this.waiting.add(cell);
    }
  }

  /** Leaves only the cell of that name to be played. */
  keepOnly(name: string): boolean {
    for (const cell of this.waiting) {
      if (cell.name === name) cell.worth = 'now';
      else this.waiting.delete(cell);
    }
    return this.waiting.size > 0;
  }

  /** The row's other cells are left, since its point does not come dependably. */
  abandon(row: Row): void {
    for (const cell of this.waiting) if (cell.row === row) this.waiting.delete(cell);
  }

  /** First what every run tries: with one instance before two, and at new transitions before repeats. With none of that left, `goesDeeper` may add the rest, the newest endings first. */
  next(goesDeeper: () => boolean, last?: Cell): Cell | undefined {
    const due = [...this.waiting].filter(({ worth }) => worth === 'now');
    let [best, least]: [Cell | undefined, number] = [undefined, Infinity];
    for (const cell of due.length === 0 && goesDeeper() ? this.waiting : due) {
      const rank = cell.worth === 'now' ? turnOf(cell) : this.rankOf(cell, last);
      if (rank < least) [best, least] = [cell, rank];
    }
    if (!best) return undefined;
    this.waiting.delete(best);
    this.tried.set(best.ending, (this.tried.get(best.ending) ?? 0) + 1);
    return best;
  }

  get sweep(): Required<Sweep> {
    const drawn = this.cells.filter(({ row }) => row.stretch !== 'deeper');
    const faults = TACTICS.filter((one) => drawn.some(({ tactic }) => tactic === one)).map(
      ({ name }) => name,
    );
    const isSkipped = ({ result, worth }: Cell): boolean => !result && worth === 'same';
    const isLeft = (cell: Cell): boolean => cell.result === 'missed' || (!cell.result && !isSkipped(cell));
    const points = [...new Set(drawn.map(({ row }) => row))].map((row) => {
      const own = drawn.filter((cell) => cell.row === row);
      const named = (some: Cell[]): string[] => some.map(({ tactic }) => tactic.name);
      return {
        id: row.id,
        text: describePoint(row.point),
        cells: faults.map(
          (name) => own.find(({ tactic }) => tactic.name === name)?.result ?? ('none' as const),
        ),
        skipped: named(own.filter(isSkipped)),
        left: named(own.filter(isLeft)),
      };
    });
    const deepest = this.cells.reduce((most, { schedule }) => Math.max(most, depthOf(schedule)), 0);
    const depths = times(deepest, (index) => {
      const own = this.cells.filter(({ schedule }) => depthOf(schedule) === index + 1);
      const [skipped, left] = [own.filter(isSkipped).length, own.filter(isLeft).length];
      return {
        steps: index + 1,
        played: own.length - skipped - left,
        skipped,
        left: left + (this.overflow[index] ?? 0),
      };
    });
    return { faults, points, depths };
  }

  /** The grid is filled before any longer schedule is tried. */
  private rankOf({ row, ending, schedule }: Cell, last?: Cell): number {
    // Another number of instances may cost a new track.
    const change = schedule.instances === last?.schedule.instances ? 0 : 0.8;
    if (row.stretch !== 'deeper') return change;
    const chance = unsafeUniformIntDistribution(0, 999, this.random) / 1000;
    return (this.tried.get(ending) ?? 0) + depthOf(schedule) + change + 1.5 * chance;
  }
}
