import type { Finding, SweepCell } from '../../../reports/model';
import { times } from '../../support/times';
import { settle } from '../aftermath';
import { demandNone, Mismatch, SetupError, type Observation } from '../check';
import type { FaultKind } from '../fault-ledger';
import { Harmed, type Scope } from '../scope';
import { Journey, type JourneyStep } from './journey';
import { describePoint, pointsOf, SWEEP_FAULTS } from './points';
import type { JourneyName, Point, SweepFault } from './points';

const FAULTS: Record<SweepFault, { kind: FaultKind; text: string }> = {
  error: { kind: 'fail-query', text: 'an error at' },
  cut: { kind: 'cut', text: 'a cut before' },
  'lost-reply': { kind: 'drop-replies', text: 'a lost reply to' },
  kill: { kind: 'kill', text: 'a kill after' },
  pause: { kind: 'pause', text: 'a pause past the lease after' },
  commit: { kind: 'circumstance', text: "another event's commit just before" },
};
/** A subject's journey may vary a little, and go around a point once. */
const TRIES = 3;
const MOST_RECORDINGS = 5;
/** Each failure may cost a whole deadline, and one bug fails many cells. Duplicates do not count, since worse may follow. */
const MOST_FAILURES = 4;

/** A running subject, on which one journey after another is played. */
export interface Track {
  /** A branch of the check's, which is closed when the subject has come to harm. */
  readonly scope: Scope;
  /** Has the journey follow the subject while it has nothing to do. */
  idle(journey: Journey): Promise<unknown>;
  /** Takes a new event through the subject, followed by the journey, and returns once all that is owed has arrived. */
  travel(journey: Journey): Promise<unknown>;
}

export interface SweepPlan {
  readonly points: readonly Point[];
  /** The one cell to try, from `--point`. */
  readonly only?: string;
  /** False for a fault that makes no sense at a point. */
  applies(point: Point, fault: SweepFault): boolean;
  /** How many tracks may be played at once. */
  readonly lanes: number;
  another(): Promise<Track>;
}

/** Records journeys, and plays them again with each fault at each point. */
export class Player {
  /** Every step of every recording. */
  readonly recorded: JourneyStep[] = [];
  private readonly idle = new Set<string>();

  constructor(private readonly first: Track) {}

  /** Learns which statements meet rows while there is nothing to do. Returns how many it saw in all. */
  async learnIdling(): Promise<number> {
    const journey = new Journey();
    await this.first.idle(journey).finally(() => journey.end());
    for (const { key, landmark } of journey.steps) if (landmark) this.idle.add(key);
    return journey.steps.length;
  }

  /** Records until two recordings in a row agree, so that one which a busy machine bent costs the sweep no point. */
  async survey(name: JourneyName, dedicatedActors?: readonly string[]): Promise<Point[]> {
    let best: Point[] = [];
    let last: JourneyStep[] | undefined;
    for (let count = 0; count < MOST_RECORDINGS; count++) {
      const { steps } = await play(this.first, new Journey(name, this.idle));
      this.recorded.push(...steps);
      const pair = last ? [last, steps] : [];
      last = steps;
      const shared = pointsOf(name, pair, dedicatedActors);
      if (shared.length > best.length) best = shared;
      if (pair.some((one) => pointsOf(name, [one], dedicatedActors).length <= best.length)) break;
    }
    return best;
  }

  /** Leaves the grid in the scope. */
  async sweep(plan: SweepPlan): Promise<Observation> {
    const { root } = this.first.scope;
    const rows = plan.points.map((point) => ({ point, cells: SWEEP_FAULTS.map((): SweepCell => 'none') }));
    const wanted = rows
      .flatMap(({ point, cells }) =>
        SWEEP_FAULTS.map((fault, column) => ({ point, fault, cells, column, name: `${point.id}/${fault}` })),
      )
      .filter(({ point, fault, name }) => plan.applies(point, fault) && (plan.only ?? name) === name);
    if (wanted.length === 0 && plan.only !== undefined)
      throw new SetupError(
        `--point "${plan.only}" is not in this sweep. Give a point (${plan.points.map(({ id }) => id).join(', ')}), ` +
          `a slash and a fault (${SWEEP_FAULTS.join(', ')}).`,
      );
    root.sweep = {
      faults: [...SWEEP_FAULTS],
      points: rows.map(({ point, cells }) => ({ id: point.id, text: describePoint(point), cells })),
    };
    const mismatches: Finding[] = [];
    const queue = wanted.values();
    let failures = 0;
    const lane = async (track?: Track): Promise<void> => {
      for (const cell of queue) {
        const { point, fault, cells, column, name } = cell;
        const where = `${FAULTS[fault].text} ${describePoint(point)}`;
        for (let tries = 1; tries <= TRIES && failures < MOST_FAILURES; tries++) {
          const { scope } = (track ??= await plan.another());
          const journey = new Journey(point.journey, this.idle, cell);
          const repeats = Number(fault !== 'commit');
          const options = { evidence: () => journey.struck(), group: name, lane: point.actor, repeats };
          const armed = scope.faults.arm(FAULTS[fault].kind, `${name}, ${where}`, options);
          const thrown = await play(track, journey, () => armed.end(repeats)).then(
            () => undefined,
            asMismatch,
          );
          const { annotate: explain } = scope;
          const annotate = (finding: Finding): Finding => ({
            ...explain(finding),
            key: finding.key && `${name} ${finding.key}`,
            expected: `${finding.expected}, ${armed.struck ? 'with' : 'on the way to'} ${where} (--point ${name})`,
          });
          const failed = thrown !== undefined || scope.findings.length > 0;
          cells[column] = failed ? 'failed' : armed.struck && scope.doubts.length === 0 ? 'passed' : 'missed';
          if (thrown && !(thrown instanceof Harmed)) mismatches.push(...thrown.findings.map(annotate));
          if (thrown) failures += 1;
          if (failed || scope.doubts.length > 0) {
            // Its subject may be stuck, and what is in its log would count against every later cell.
            [scope.annotate, scope.dismissed, track] = [annotate, tries < TRIES, undefined];
            if (thrown) await settle(scope).catch(asMismatch);
            await scope.close();
          }
          if (cells[column] !== 'missed') break;
        }
      }
    };
    const lanes = times(plan.lanes, (index) =>
      lane(index === 0 ? this.first : undefined).catch((error: unknown) => {
        failures = Infinity;
        throw error;
      }),
    );
    await Promise.allSettled(lanes);
    await Promise.all(lanes);
    const failed = wanted.find(({ cells, column }) => cells[column] === 'failed');
    if (failed) root.rerunWith = [...root.rerunWith, '--point', failed.name];
    demandNone(mismatches);
    const count = (names: unknown[]): number => new Set(names).size;
    const [points, faults] = [
      count(wanted.map(({ point }) => point)),
      count(wanted.map(({ fault }) => fault)),
    ];
    const skipped = points * faults - wanted.length;
    return {
      summary: `${points} points × ${faults} faults tried${skipped ? `, less ${skipped} that cannot apply` : ''}`,
    };
  }
}

async function play(track: Track, journey: Journey, onEnd?: () => void): Promise<Journey> {
  try {
    await track.travel(journey);
    await journey.resumed;
  } finally {
    journey.end();
    onEnd?.();
  }
  track.scope.judge();
  return journey;
}

function asMismatch(error: unknown): Mismatch {
  if (error instanceof Mismatch) return error;
  throw error;
}
