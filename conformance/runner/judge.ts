import { isGrave, type CheckResult, type Finding, type Profile } from '../../reports/model';
import type { Attempt, Outcome } from './attempt';
import type { Baseline, Waiver } from './baseline';
import type { PlannedCheck } from './plan';

export interface Standard {
  readonly profile: Profile;
  readonly baseline: Baseline;
}

type Judgement = Pick<CheckResult, 'status' | 'findings' | 'summary' | 'reason' | 'trait'>;

/** Gives an attempt its status. Pure, so that a new baseline can judge the same attempts again. */
export function judge(
  planned: PlannedCheck,
  attempt: Attempt,
  standard: Standard,
): Omit<CheckResult, 'rerun'> {
  const { id, check, subject } = planned;
  const { scope, durationMs } = attempt;
  const faults = scope.faults.records();
  const { status, ...judgement } = judgeOutcome(planned, attempt, standard);
  return {
    id,
    subject: subject.name,
    level: check.level,
    status,
    rule: check.rule,
    remedy: check.remedy,
    durationMs,
    ...judgement,
    ...(faults.length > 0 && { faults }),
    ...(scope.windows.length > 0 && { windows: scope.windows }),
    ...(scope.sweep && { sweep: scope.sweep }),
    timeline: [...scope.timeline],
    ...(status !== 'passed' && scope.logTail ? { logTail: scope.logTail } : {}),
  };
}

/** Harm that the suite counted is in the result, even where the check itself passed or could not judge. */
function judgeOutcome(planned: PlannedCheck, { outcome, scope }: Attempt, standard: Standard): Judgement {
  if (outcome.kind === 'mismatch')
    return judgeFindings(planned, [...outcome.findings, ...scope.objections], standard);
  const own = judgeAlone(planned, outcome, standard);
  if (scope.objections.length === 0) return own;
  const objected = judgeFindings(planned, scope.objections, standard);
  const outranks =
    own.status === 'passed' ||
    outcome.kind === 'left-out' ||
    (own.status === 'not-run' && objected.status === 'failed');
  return { ...own, ...(outranks && objected), findings: [...own.findings, ...objected.findings] };
}

function judgeAlone(
  planned: PlannedCheck,
  outcome: Exclude<Outcome, { kind: 'mismatch' }>,
  standard: Standard,
): Judgement {
  if (outcome.kind !== 'returned') return { status: 'not-run', reason: outcome.reason, findings: [] };
  const { summary, trait } = outcome;
  if (planned.check.level !== 'trait' || trait === undefined)
    return { status: 'passed', summary, findings: [] };
  return { summary, ...judgeTrait(planned, trait, standard.baseline) };
}

function judgeFindings(planned: PlannedCheck, found: readonly Finding[], standard: Standard): Judgement {
  const waivers = (standard.baseline.waived ?? []).filter((waiver) => waiver.check === planned.id);
  const findings = applyWaivers(found, waivers);
  const open = findings.filter(({ waived }) => waived === undefined);
  if (open.length === 0)
    return { status: 'waived', reason: [...new Set(findings.map((f) => f.waived))].join('; '), findings };
  // A trait check demands nothing of its own, so a slight harm in one weighs as in a hardening check.
  const advisory = open.every(({ harm, level = planned.check.level }) =>
    harm ? !isGrave(harm) && level !== 'required' : level === 'hardening',
  );
  return { status: advisory && standard.profile === 'r0' ? 'warned' : 'failed', findings };
}

function applyWaivers(findings: readonly Finding[], waivers: readonly Waiver[]): Finding[] {
  const byKey = new Map(waivers.map((waiver) => [waiver.finding, { ...waiver, count: waiver.count ?? 1 }]));
  return findings.map((finding) => {
    const own = finding.key === undefined ? undefined : byKey.get(finding.key);
    const waiver = own && own.count-- > 0 ? own : byKey.get(undefined);
    return waiver ? { ...finding, waived: waiver.reason } : finding;
  });
}

function judgeTrait({ id, check }: PlannedCheck, observed: string, baseline: Baseline): Judgement {
  const own = baseline.traits?.[id]?.value;
  const pinned = own ?? check.r0;
  const trait = { observed, r0: check.r0, pinned };
  if (pinned === undefined || pinned === observed) return { status: 'passed', trait, findings: [] };
  const accept = check.remedy.includes('--update-baseline')
    ? ''
    : 'If that is intended, accept it with --update-baseline. ';
  const finding = {
    expected: `${pinned}, the value that ${own === undefined ? 'R0' : 'the baseline'} pins`,
    observed,
    fix: `The behaviour changed. ${accept}${check.remedy}`,
  };
  return { status: 'drifted', trait, findings: [finding] };
}
