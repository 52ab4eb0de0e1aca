import { abridged } from './abridged';
import type { Cause, CheckResult, Finding, Harm, Status } from './model';
import { oneLine, withoutIds } from './plain-text';
import { groupBy, harmRank, place, STATUSES, worstFirst } from './wording';

export const HARM_SENTENCES: Record<Harm, string> = {
  lost: 'A committed or acknowledged event is lost',
  invented: 'Something arrives that never committed, or takes effect twice',
  changed: 'An event arrives altered',
  reordered: 'A promised order is broken',
  leaked: 'A payload or a credential reaches a log',
  stalled: 'Events arrive only after a restart, or far too late',
  duplicated: 'Events are repeated more than the faults account for',
  wasteful: 'Work or storage has no bound',
};

/** A problem as one check saw it. The check's slighter findings are taken to follow from `finding`. */
interface Sighting {
  check: CheckResult;
  status: Status;
  finding: Finding;
  /** Set where the findings name a mechanism, which the check's general remedy does not. */
  fix?: string;
}

const fixesOf = (findings: readonly Finding[]): (string | undefined)[] => [
  ...new Set(findings.map(({ fix }) => fix)),
];

/** One for each mechanism behind the worst harm. Findings with no harm make one together. */
function sightingsAmong(check: CheckResult, status: Status, findings: readonly Finding[]): Sighting[] {
  const [lead] = worstFirst(findings);
  if (!lead) return [];
  if (!lead.harm) {
    const fix = fixesOf(findings).length === 1 ? lead.fix : undefined;
    return [{ check, status, finding: lead, fix }];
  }
  const named = findings.filter(({ harm, fix }) => harm === lead.harm && fix !== undefined);
  if (named.length === 0) return [{ check, status, finding: lead }];
  return groupBy(named, ({ fix = '' }) => fix).map(([fix, [finding = lead]]) => ({
    check,
    status,
    finding,
    fix,
  }));
}

/** What is waived never explains what is not, and waived harm is not hidden behind an open finding. */
function sightingsIn(check: CheckResult): Sighting[] {
  if (check.status === 'passed' || check.status === 'not-run') return [];
  const open = check.findings.filter(({ waived }) => waived === undefined);
  const waived = check.findings.filter((one) => !open.includes(one) && (one.harm ?? open.length === 0));
  return [...sightingsAmong(check, check.status, open), ...sightingsAmong(check, 'waived', waived)];
}

/** An exception explains a finding, unless the finding names the mechanism of a harm. */
const exceptionOf = ({ finding, fix }: Sighting): Finding['exception'] =>
  finding.harm && fix ? undefined : finding.exception;

/** The same for all sightings of one problem. */
function identity(sighting: Sighting, all: readonly Sighting[]): string {
  const { check, finding } = sighting;
  const exception = exceptionOf(sighting);
  if (exception) {
    const message = withoutIds(exception.message);
    return JSON.stringify([check.subject, 'exception', message, finding.location]);
  }
  if (check.status === 'drifted' && check.trait && !finding.harm) return check.id;
  // A harm whose mechanism this check could not name goes with the only one that others named.
  const alike = all.filter((one) => one.check.subject === check.subject && one.finding.harm === finding.harm);
  const named = finding.harm ? [...new Set(alike.flatMap(({ fix }) => fix ?? []))] : [];
  const fix = sighting.fix ?? (named.length === 1 ? named[0] : check.remedy);
  return JSON.stringify([check.subject, finding.harm, fix]);
}

const urgency = ({ status }: { status: Status }): number => STATUSES.indexOf(status);

function causeOf(sightings: readonly Sighting[]): Cause[] {
  const [best] = sightings.toSorted(
    (a, b) =>
      urgency(a) - urgency(b) ||
      harmRank(a.finding) - harmRank(b.finding) ||
      Number(!a.check.story) - Number(!b.check.story),
  );
  if (!best) return [];
  const { check, status, finding } = best;
  const { harm, expected, observed, location } = finding;
  const checks = [...new Set(sightings.map((one) => one.check.id))];
  const where = location ? `at ${place(location)}` : 'in your code';
  // Where one exception fails several checks, each check's own remedy would mislead.
  const thrown = checks.length > 1 && exceptionOf(best);
  const fix = thrown
    ? `Mend the exception ${where} first, which fails ${checks.length} checks: ${oneLine(thrown.message, 120)}`
    : (sightings.find((one) => one.fix)?.fix ?? check.remedy);
  const opening = harm ? `${HARM_SENTENCES[harm]}:` : `Expected ${oneLine(expected, 160)}; observed`;
  const summary = `${opening} ${oneLine(observed, 160)}`;
  const timeline = abridged(check.timeline).filter((step) => typeof step !== 'number');
  const evidence = {
    check: check.id,
    expected,
    observed,
    location,
    story: check.story,
    timeline,
    rerun: check.rerun,
  };
  return [{ harm, status, subject: check.subject, summary, fix, checks, evidence }];
}

/** The distinct problems behind these results: the worst harm first, and what is wholly waived last. */
export function causesOf(checks: readonly CheckResult[]): Cause[] {
  const sightings = checks.flatMap(sightingsIn);
  const accepted = ({ status }: Cause): number => Number(status === 'waived');
  return groupBy(sightings, (one) => identity(one, sightings))
    .flatMap(([, same]) => causeOf(same))
    .sort((a, b) => accepted(a) - accepted(b) || harmRank(a) - harmRank(b) || urgency(a) - urgency(b));
}

/** The worst cause of a check's result. */
export const causeFor = ({ id }: CheckResult, causes: readonly Cause[]): Cause | undefined =>
  causes.find(({ checks }) => checks.includes(id));
