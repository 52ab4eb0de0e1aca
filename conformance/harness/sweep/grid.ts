import type { Finding, SweepCell } from '../../../reports/model';
import { demandNone, Mismatch, SetupError, type Observation } from '../check';
import type { ArmedFault, FaultKind } from '../fault-ledger';
import type { Scope } from '../scope';
import { describePoint, SWEEP_FAULTS, type Point, type SweepFault } from './points';

const FAULTS: Record<SweepFault, { kind: FaultKind; text: string }> = {
  error: { kind: 'fail-query', text: 'an error at' },
  cut: { kind: 'cut', text: 'a cut before' },
  'lost-reply': { kind: 'drop-replies', text: 'a lost reply to' },
  kill: { kind: 'kill', text: 'a kill after' },
  pause: { kind: 'pause', text: 'a pause past the lease after' },
};

/** A subject's journey may vary a little, and go around a point once. */
const TRIES = 3;
/** Each failure may cost a whole deadline, and one bug fails many cells. */
const MOST_FAILURES = 4;

export interface Cell {
  readonly point: Point;
  readonly fault: SweepFault;
  /** The replay marks it when the fault has had its effect. */
  readonly armed: ArmedFault;
}

export interface SweepPlan {
  readonly points: readonly Point[];
  /** The one cell to try, from `--point`. */
  readonly only?: string;
  /** False for a fault that makes no sense at a point. */
  applies?(point: Point, fault: SweepFault): boolean;
  /** Each replays one cell at a time, and throws `Mismatch` when the ordinary judges object. */
  readonly lanes: readonly ((cell: Cell) => Promise<void>)[];
}

/** Tries each fault at each point, and leaves the grid in the scope. */
export async function sweep(scope: Scope, plan: SweepPlan): Promise<Observation> {
  const rows = plan.points.map((point) => ({ point, cells: SWEEP_FAULTS.map((): SweepCell => 'none') }));
  const all = rows.flatMap(({ point, cells }) =>
    SWEEP_FAULTS.map((fault, column) => ({ point, fault, cells, column, name: `${point.id}/${fault}` })),
  );
  const wanted = all.filter(
    ({ point, fault, name }) => (plan.applies?.(point, fault) ?? true) && (plan.only ?? name) === name,
  );
  if (wanted.length === 0 && plan.only !== undefined)
    throw new SetupError(
      `--point "${plan.only}" is not in this sweep. Give a point (${plan.points.map(({ id }) => id).join(', ')}), ` +
        `a slash and a fault (${SWEEP_FAULTS.join(', ')}).`,
    );
  scope.sweep = {
    faults: [...SWEEP_FAULTS],
    points: rows.map(({ point, cells }) => ({ id: point.id, text: describePoint(point), cells })),
  };

  const failures = new Map<string, Finding[]>();
  const queue = wanted.values();
  let ended = false;
  const work = async (replay: SweepPlan['lanes'][number]): Promise<void> => {
    for (const { point, fault, cells, column, name } of queue) {
      if (ended || failures.size >= MOST_FAILURES) return;
      const where = `${FAULTS[fault].text} ${describePoint(point)}`;
      const armed = scope.faults.arm(FAULTS[fault].kind, `${name}, ${where}`);
      try {
        for (let tries = 0; tries < TRIES && !armed.struck; tries++) await replay({ point, fault, armed });
        cells[column] = armed.struck ? 'passed' : 'missed';
      } catch (error) {
        ended ||= !(error instanceof Mismatch);
        if (!(error instanceof Mismatch)) throw error;
        cells[column] = 'failed';
        const when = armed.struck ? `with ${where}` : `on the way to ${where}`;
        failures.set(
          name,
          error.findings.map((finding) => ({
            ...finding,
            key: finding.key && `${name} ${finding.key}`,
            expected: `${finding.expected}, ${when} (--point ${name})`,
          })),
        );
      }
    }
  };
  const lanes = plan.lanes.map(work);
  await Promise.allSettled(lanes);
  await Promise.all(lanes);

  const failed = wanted.filter(({ name }) => failures.has(name));
  if (failed[0]) scope.rerunWith = [...scope.rerunWith, '--point', failed[0].name];
  demandNone(failed.flatMap(({ name }) => failures.get(name) ?? []));
  const count = (names: unknown[]): number => new Set(names).size;
  const [points, faults] = [count(wanted.map(({ point }) => point)), count(wanted.map(({ fault }) => fault))];
  const skipped = points * faults - wanted.length;
  return {
    summary: `${points} points × ${faults} faults tried${skipped ? `, less ${skipped} that cannot apply` : ''}`,
  };
}
