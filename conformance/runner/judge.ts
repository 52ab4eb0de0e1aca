import type { CheckResult, Finding, Profile } from '../../reports/model';
import type { Attempt } from './attempt';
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
  const { journal, durationMs } = attempt;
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
    timeline: [...journal.timeline],
    ...(status !== 'passed' && journal.logTail ? { logTail: journal.logTail } : {}),
  };
}

function judgeOutcome(planned: PlannedCheck, { outcome }: Attempt, standard: Standard): Judgement {
  if (outcome.kind === 'not-run') return { status: 'not-run', reason: outcome.reason, findings: [] };
  if (outcome.kind === 'mismatch') {
    const waivers = (standard.baseline.waived ?? []).filter((waiver) => waiver.check === planned.id);
    const findings = applyWaivers(outcome.findings, waivers);
    if (findings.every((finding) => finding.waived !== undefined))
      return { status: 'waived', reason: [...new Set(findings.map((f) => f.waived))].join('; '), findings };
    const advisory = planned.check.level === 'hardening' && standard.profile === 'r0';
    return { status: advisory ? 'warned' : 'failed', findings };
  }
  const { summary, trait } = outcome;
  if (planned.check.level !== 'trait' || trait === undefined)
    return { status: 'passed', summary, findings: [] };
  return { summary, ...judgeTrait(planned, trait, standard.baseline) };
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
