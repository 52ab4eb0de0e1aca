import { isGrave, type CheckResult, type Finding, type Profile } from '../../reports/model';
import type { Attempt } from './attempt';
import { UNREVIEWED, type Baseline, type Waiver } from './baseline';
import { mustApply } from './left-out-pins';
import type { PlannedCheck } from './plan';

export interface Standard {
  readonly profile: Profile;
  readonly baseline: Baseline;
}

type Result = Omit<CheckResult, 'rerun'>;
type WithoutFindings = Exclude<Attempt['outcome'], { kind: 'mismatch' }>;
type Judgement = Pick<CheckResult, 'status' | 'findings' | 'summary' | 'reason' | 'trait'>;

/** Gives an attempt its status. Pure, so that a new baseline can judge the same attempts again. */
export function judge(planned: PlannedCheck, attempt: Attempt, standard: Standard): Result {
  const { id, check, subject } = planned;
  const { scope, durationMs } = attempt;
  const faults = scope.faults.records();
  const { status, ...judgement } = judgeOutcome(planned, attempt, standard);
  const logTail = status === 'passed' ? undefined : scope.quotedLog;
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
    ...(scope.story && { story: scope.story }),
    timeline: [...scope.timeline],
    ...(logTail && { logTail }),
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
    (outcome.kind === 'left-out' && own.status !== 'drifted') ||
    (outcome.kind !== 'returned' && objected.status === 'failed');
  return {
    ...own,
    ...(outranks && { reason: undefined, ...objected }),
    findings: [...own.findings, ...objected.findings],
  };
}

function judgeAlone(planned: PlannedCheck, outcome: WithoutFindings, standard: Standard): Judgement {
  if (outcome.kind === 'left-out' && mustApply(planned, standard.baseline)) {
    const finding = {
      expected: 'the check to apply, since the baseline does not pin it as left out',
      observed: `it is left out, since ${outcome.reason}`,
      fix: 'Restore what the check needs. If it no longer applies, accept that with --update-baseline.',
    };
    return { status: 'drifted', findings: [finding] };
  }
  if (outcome.kind !== 'returned') return { status: 'not-run', reason: outcome.reason, findings: [] };
  const { summary, trait } = outcome;
  if (planned.check.level !== 'trait' || trait === undefined)
    return { status: 'passed', summary, findings: [] };
  return { summary, ...judgeTrait(planned, trait, standard.baseline) };
}

export function judgeFindings(
  planned: PlannedCheck,
  found: readonly Finding[],
  standard: Standard,
): Judgement {
  const waivers = (standard.baseline.waived ?? []).filter((waiver) => waiver.check === planned.id);
  const findings = applyWaivers(found, waivers);
  const open = findings.filter(({ waived }) => waived === undefined);
  if (open.length === 0)
    return { status: 'waived', reason: [...new Set(findings.map((f) => f.waived))].join('; '), findings };
  // A trait check demands nothing of its own, so a slight harm in one weighs as in a hardening check.
  const advisory = open.every(({ harm, level = planned.check.level }) =>
    harm ? !isGrave(harm) && level !== 'required' : level === 'hardening',
  );
  const reason = open.flatMap((finding) => waivers.flatMap((waiver) => refusal(waiver, finding) ?? []))[0];
  const status = advisory && standard.profile === 'r0' ? 'warned' : 'failed';
  return { status, findings, ...(reason && { reason }) };
}

/** Why an entry that is about a finding does not waive its harm. */
function refusal({ finding, harms, reason }: Waiver, { key, harm }: Finding): string | undefined {
  if (!harm || !isGrave(harm) || (finding !== undefined && finding !== key)) return undefined;
  if (harms && !harms.includes(harm))
    return `The baseline's entry was not written for "${harm}". To accept that too, add it to the entry's "harms".`;
  // An entry with a key and no `harms` was recorded for this very finding, and accepted, before harm had a name.
  if (reason.startsWith(UNREVIEWED) && (harms !== undefined || finding === undefined))
    return `The baseline's entry waives "${harm}" only once you have replaced its reason with your own.`;
  return undefined;
}

function applyWaivers(findings: readonly Finding[], waivers: readonly Waiver[]): Finding[] {
  const byKey = new Map(waivers.map((waiver) => [waiver.finding, { ...waiver, count: waiver.count ?? 1 }]));
  return findings.map((finding) => {
    const own = finding.key === undefined ? undefined : byKey.get(finding.key);
    const covers = (one?: Waiver): boolean => one !== undefined && !refusal(one, finding);
    const waiver = own && covers(own) && own.count-- > 0 ? own : [byKey.get(undefined)].find(covers);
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
