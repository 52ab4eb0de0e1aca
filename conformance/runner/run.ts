import path from 'node:path';
import type { CheckResult, Claim, RunReport } from '../../reports/model';
import { readSchedule } from '../config/read-schedule';
import { Fence } from '../fence/fence';
import type { RunContext } from '../harness/suite';
import { ServicePool } from '../services/service-pool';
import { SUITES } from '../suites';
import { problemText, unattempted, type Attempt } from './attempt';
import { baselineFile, changeBaseline, readBaseline, type Baseline } from './baseline';
import { SetupError } from '../harness/check';
import { conclude, type SubjectAccount } from './conclude';
import { judge, judgeFindings } from './judge';
import { mustApply, pinLeftOut } from './left-out-pins';
import { outlineOf } from './outline';
import { partReport } from './parts/part-report';
import { shareOf, sharedSeed } from './parts/share';
import { planRun, type Plan, type PlannedCheck } from './plan';
import { redacted } from './redacted';
import { rerunCommand } from './rerun';
import { revisionOf } from './revision';
import { DEFAULT_OUT, type RunOptions } from './run-options';
import { SubjectRun } from './run-subject';
import { forSearch, leftOutClaim, selectChecks, whyLeftOut } from './selection';
import { updateBaseline } from './update-baseline';
import { emptyReport, withVerdict } from './verdict';

/** One run, from a valid config to its report. The command and Jest each decide when its checks go. */
export class Run {
  readonly selected: readonly PlannedCheck[];
  readonly subjects: readonly SubjectRun[];
  /** The selected checks of all parts. */
  private readonly whole: readonly PlannedCheck[];
  private readonly report: RunReport;
  private readonly plan: Plan;
  private readonly services: ServicePool;
  private readonly baselineFile: string;
  private baseline: Baseline;
  /** The selected checks that were seen not to apply before any ran, with why. */
  private readonly setAside = new Map<PlannedCheck, string>();
  private readonly attempts = new Map<PlannedCheck, Attempt>();

  /** Starts nothing. Throws `SetupError` for a bad config, selection or baseline. */
  constructor(
    config: unknown,
    private readonly options: RunOptions,
    Pool = ServicePool,
  ) {
    const directory = path.resolve(options.directory);
    const project = { directory, configFile: options.configFile ?? 'config' };
    const { shard, seed = shard && sharedSeed(directory) } = options;
    if (shard && options.updateBaseline)
      throw new SetupError(
        '--update-baseline does not go with --shard, since each part would write its own file. Use it with --only.',
      );
    this.report = { ...emptyReport({ ...options, seed }), revision: revisionOf(directory) };
    if (!['r0', 'strict'].includes(this.report.profile))
      throw new SetupError(`The profile is "${this.report.profile}", and must be r0 or strict.`);
    this.plan = planRun(config, project, options.suites ?? SUITES);
    const schedule = options.schedule === undefined ? undefined : readSchedule(options.schedule);
    const chosen = forSearch(selectChecks(this.plan.checks, options.only ?? []), options, schedule);
    this.baselineFile = baselineFile(this.plan.config, project, options.updateBaseline);
    this.baseline = options.baseline ?? readBaseline(this.baselineFile);
    for (const planned of chosen) {
      const reason = whyLeftOut(planned);
      if (reason === undefined || mustApply(planned, this.baseline)) continue;
      this.setAside.set(planned, reason);
      this.report.unsupportedClaims.push(leftOutClaim(planned.id, reason));
    }
    this.whole = chosen.filter((planned) => !this.setAside.has(planned));
    if (this.whole.length === 0)
      throw new SetupError(
        `No check selected: ${this.report.unsupportedClaims.map(({ text }) => text).join(' ')}`,
      );
    this.selected = shard ? shareOf(this.whole, shard) : this.whole;
    // A check that does not apply is no part of the plan: it is not unselected, and a baseline cannot waive it.
    this.plan = { ...this.plan, checks: this.plan.checks.filter((planned) => !this.setAside.has(planned)) };
    this.services = new Pool(this.plan.config.services);
    const context: RunContext = {
      services: this.services,
      seed: this.report.seed,
      point: options.point,
      schedule,
      exploreMs: options.explore,
      fails: (id, findings) => {
        const planned = this.selected.find(({ check }) => check.id === id);
        const standard = { profile: this.report.profile, baseline: this.baseline };
        // A baseline that is being written must hold all that later runs will find.
        return (
          !!planned &&
          !options.updateBaseline &&
          judgeFindings(planned, findings, standard).status === 'failed'
        );
      },
      rerun: (id, more) => rerunCommand({ ...options, id, more }),
      outDirectory: path.resolve(directory, options.outDirectory ?? DEFAULT_OUT),
      signal: options.signal,
    };
    this.subjects = [...new Set(this.selected.map(({ subject }) => subject))].map((subject) => {
      const own = this.selected.filter((planned) => planned.subject === subject);
      return new SubjectRun(subject, own, context, new Fence(this.plan.config.reach));
    });
  }

  judge(planned: PlannedCheck, attempt: Attempt): CheckResult {
    const standard = { profile: this.report.profile, baseline: this.baseline };
    const rerun = rerunCommand({ ...this.options, id: planned.id, more: attempt.scope.rerunWith });
    const result = { ...judge(planned, attempt, standard), rerun };
    // A refused connection may be the whole cause of a failure. It stays out of the fixes, by which causes are told apart.
    const refusals = this.subjectOf(planned)?.fence.note();
    if (refusals && result.status !== 'passed' && result.status !== 'waived')
      result.reason = [result.reason ?? [], refusals].flat().join(' ');
    return redacted(result, (text) => this.services.redact(text));
  }

  /** Makes an attempt part of the report. A check that turned out not to apply has a claim in place of a result. */
  record(planned: PlannedCheck, attempt: Attempt): CheckResult | Claim {
    const { outcome } = attempt;
    const refusals = this.subjectOf(planned)?.fence.note() ?? [];
    if (outcome.kind === 'not-run' && outcome.problem)
      this.report.problems.push([outcome.problem, refusals].flat().join('\n'));
    this.attempts.set(planned, attempt);
    return this.claimOrResult(planned, attempt);
  }

  /** Whatever `work` throws becomes a problem of the run. */
  async guard(during: string, work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.report.problems.push(problemText(error, during));
    }
  }

  close(subject: SubjectRun): Promise<void> {
    return this.guard(`the clean-up of ${subject.info.name}`, () => subject.close());
  }

  async updateBaseline(): Promise<void> {
    if (this.report.problems.length > 0 || this.options.signal?.aborted)
      throw new SetupError('The baseline was left as it is, because the run itself went wrong.');
    const seen = new Map<PlannedCheck, string | undefined>(this.setAside);
    for (const [planned, { outcome }] of this.attempts) {
      if (outcome.kind !== 'not-run')
        seen.set(planned, outcome.kind === 'left-out' ? this.services.redact(outcome.reason) : undefined);
    }
    const all = [...this.plan.checks, ...this.setAside.keys()];
    const { baseline, changes } = await changeBaseline(this.baselineFile, (current) => {
      // Pinned first, so that a check which has just dropped out keeps its waivers.
      const pinned = pinLeftOut(this.options.baseline ?? current, seen, all);
      this.baseline = pinned.baseline;
      const update = updateBaseline(this.baseline, this.outcomes().results, this.plan);
      return { ...update, changes: [...update.changes, ...pinned.changes] };
    });
    this.baseline = baseline;
    this.options.listener?.baselineUpdated?.(this.baselineFile, changes);
  }

  /** Ends whatever is still open, and gives the verdict on the checks that were recorded. */
  async finish(): Promise<RunReport> {
    const { report, baseline, plan, options } = this;
    for (const subject of this.subjects) await this.close(subject);
    await this.guard('the stopping of services', () => this.services.stop());
    const accounts: SubjectAccount[] = [];
    for (const subject of this.subjects) {
      if (subject.selected.some((one) => this.attempts.has(one)))
        await this.guard(`the conclusion on ${subject.info.name}`, () => accounts.push(subject.account()));
    }
    const outline = {
      ...outlineOf(plan, this.whole, baseline, this.baselineFile),
      rerun: rerunCommand(options),
    };
    const { results, leftOut } = this.outcomes();
    const account = { subjects: accounts, leftOut };
    const ran = { ...report, services: this.services.started(), checks: results };
    const notBegun = unattempted({ kind: 'not-run', reason: '' });
    const unstarted = options.bail
      ? this.selected.map((planned) => this.judge(planned, notBegun))
      : undefined;
    const closed = options.shard
      ? partReport(ran, options.shard, {
          outline,
          account,
          unstarted,
          config: plan.config,
          baseline,
          options,
        })
      : conclude(ran, outline, account, plan.namedSuites);
    const problems = closed.problems.map((problem) => this.services.redact(problem));
    return withVerdict({ ...closed, problems }, options.allowIncomplete);
  }

  subjectOf(planned: PlannedCheck): SubjectRun | undefined {
    return this.subjects.find(({ selected }) => selected.includes(planned));
  }

  private claimOrResult(planned: PlannedCheck, attempt: Attempt): CheckResult | Claim {
    const { outcome, scope } = attempt;
    return outcome.kind === 'left-out' && scope.objections.length === 0 && !mustApply(planned, this.baseline)
      ? leftOutClaim(planned.id, this.services.redact(outcome.reason))
      : this.judge(planned, attempt);
  }

  private outcomes(): { results: CheckResult[]; leftOut: Claim[] } {
    const all = this.selected.flatMap((planned) => {
      const attempt = this.attempts.get(planned);
      return attempt ? [this.claimOrResult(planned, attempt)] : [];
    });
    return { results: all.filter((one) => 'status' in one), leftOut: all.filter((one) => 'text' in one) };
  }
}
