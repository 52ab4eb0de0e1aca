import picomatch from 'picomatch';
import type { Claim } from '../../reports/model';
import { didYouMean } from '../support/did-you-mean';
import { LeftOut, SetupError } from '../harness/check';
import { firstUnmet } from '../harness/needs';
import { SEARCHING_CHECKS, type SavedSchedule } from '../harness/sweep/schedule-file';
import type { PlannedCheck } from './plan';
import type { RunOptions } from './run-options';

/** A glob over ids, in which `*` crosses slashes. An id also selects everything beneath it. */
export function idMatcher(glob: string): (id: string) => boolean {
  // With no slash left to stop at, picomatch's `*` crosses them.
  const flat = (text: string): string => text.replaceAll('/', '\u001f');
  const patterns = [glob, glob.replaceAll('**/', '')].filter(Boolean).map(flat);
  const matches = picomatch(patterns, { dot: true });
  return (id) => id === glob || id.startsWith(glob.replace(/\/?$/, '/')) || matches(flat(id));
}

/** Each glob must match something: a typo beside a good glob would otherwise pass unseen. */
function matching(checks: readonly PlannedCheck[], glob: string): PlannedCheck[] {
  const matches = idMatcher(glob);
  const found = checks.filter(({ id, check }) => matches(id) || matches(check.id));
  if (found.length > 0) return found;
  const ids = checks.map(({ id }) => id);
  const hint = /^[^{]*,/.test(glob) ? ` Put a list in braces: "{${glob}}".` : didYouMean(glob, ids);
  throw new SetupError(
    `No check selected: --only "${glob}" matches none of this config's checks.${hint} ` +
      'See "outbox-conformance list".',
  );
}

/** A glob that begins with `!` leaves checks out. */
export function selectChecks(checks: readonly PlannedCheck[], only: readonly string[]): PlannedCheck[] {
  const wanted = only.flatMap((glob) => (glob.startsWith('!') ? [] : matching(checks, glob)));
  const unwanted = only.flatMap((glob) => (glob.startsWith('!') ? matching(checks, glob.slice(1)) : []));
  const selected = checks.filter(
    (one) => !unwanted.includes(one) && (!wanted.length || wanted.includes(one)),
  );
  if (selected.length === 0)
    throw new SetupError('No check selected: the --only globs leave every check out.');
  return selected;
}

/** A saved schedule selects its own check. A search must have a check that can make one. */
export function forSearch(
  selected: PlannedCheck[],
  { explore, point, shard, updateBaseline }: RunOptions,
  schedule?: SavedSchedule,
): PlannedCheck[] {
  if ([explore, point, schedule].filter((one) => one !== undefined).length > 1)
    throw new SetupError('Give only one of --explore, --point and --schedule.');
  if (schedule && (shard ?? updateBaseline))
    throw new SetupError(
      '--schedule plays one schedule, and goes with neither --shard nor --update-baseline.',
    );
  if (explore !== undefined && !selected.some(({ check }) => SEARCHING_CHECKS.includes(check.id)))
    throw new SetupError(
      `--explore needs one of these checks to be selected: ${SEARCHING_CHECKS.join(', ')}.`,
    );
  const own = selected.filter(({ check }) => !schedule || check.id === schedule.check);
  if (own.length > 0) return own;
  throw new SetupError(
    `The schedule is of ${String(schedule?.check)}, which this config or --only leaves out.`,
  );
}

export const leftOutClaim = (id: string, reason: string): Claim => ({
  id,
  text: `${id} is left out, since ${reason}.`,
});

export const unmetNeed = ({ check, subject }: PlannedCheck) =>
  subject.facts === undefined ? undefined : firstUnmet(check.needs, subject.facts);

/** Why a check does not apply, where that is known before its subject starts. */
export function whyLeftOut(planned: PlannedCheck): string | undefined {
  const unmet = unmetNeed(planned);
  return unmet instanceof LeftOut ? unmet.message : undefined;
}
