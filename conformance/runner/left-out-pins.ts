import type { Baseline } from './baseline';
import type { PlannedCheck } from './plan';
import type { BaselineUpdate } from './update-baseline';

/** Pins are by subject, since configs may share a baseline. A name counts only where check ids hold it. */
const ownerOf = ({ subject }: PlannedCheck): string =>
  subject.reportedId ? `${subject.kind}/${subject.name}` : subject.kind;

/** Whether it is drift if this check is left out. */
export function mustApply(planned: PlannedCheck, { leftOut }: Baseline): boolean {
  const pins = leftOut?.[ownerOf(planned)];
  return pins !== undefined && !(planned.id in pins.checks) && (pins.among?.includes(planned.id) ?? true);
}

/** `seen` has the reason of each check that was left out, and `undefined` for each that ran. Others keep their pins. */
export function pinLeftOut(
  baseline: Baseline,
  seen: ReadonlyMap<PlannedCheck, string | undefined>,
  all: readonly PlannedCheck[],
): BaselineUpdate {
  const leftOut = structuredClone(baseline.leftOut ?? {});
  const changes: string[] = [];
  for (const [planned, reason] of seen) {
    const { id } = planned;
    const owner = ownerOf(planned);
    if (!leftOut[owner]) changes.push(`pinned which checks apply to ${owner}`);
    const pins = (leftOut[owner] ??= { checks: {}, among: [] });
    if (reason === undefined && id in pins.checks) {
      Reflect.deleteProperty(pins.checks, id);
      changes.push(`removed ${id}, which is no longer left out`);
    } else if (reason !== undefined && !(id in pins.checks)) {
      pins.checks[id] = reason;
      changes.push(`pinned ${id} as left out, since ${reason}`);
    }
    if (!pins.among) continue;
    const among = [...new Set([...pins.among, id])];
    pins.among = all.some((one) => ownerOf(one) === owner && !among.includes(one.id)) ? among : undefined;
  }
  return { baseline: { ...baseline, leftOut }, changes };
}
