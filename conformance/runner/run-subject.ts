import type { SubjectInfo } from '../../reports/model';
import { attempt, couldNotRun, unattempted, type Attempt } from './attempt';
import type { SubjectAccount } from './conclude';
import type { Fence } from '../fence/fence';
import { Mismatch } from '../harness/check';
import type { PlannedCheck } from './plan';
import { unmetNeed, whyLeftOut } from './selection';
import type { RunContext, Session, Subject } from '../harness/suite';

/** One subject, from before it opens until it has closed. A fault in opening or in a check becomes an attempt. */
export class SubjectRun {
  readonly info: SubjectInfo;
  /** One that does not apply is selected only to be reported as drift, and starts nothing. */
  private readonly applying: readonly PlannedCheck[];
  private opening?: Promise<Session<unknown> | Attempt>;

  constructor(
    private readonly subject: Subject,
    readonly selected: readonly PlannedCheck[],
    private readonly context: RunContext,
    readonly fence: Fence,
  ) {
    this.info = { kind: subject.kind, name: subject.name, details: {} };
    this.applying = selected.filter((planned) => whyLeftOut(planned) === undefined);
  }

  /** Opens the subject, and says how many checks it takes at once. */
  async concurrency(): Promise<number> {
    if (this.applying.length === 0) return 1;
    const opened = await this.open();
    return 'outcome' in opened ? 1 : (opened.concurrency ?? 1);
  }

  async attempt(planned: PlannedCheck): Promise<Attempt> {
    const { check } = planned;
    const unmet = unmetNeed(planned);
    if (unmet) return unattempted(couldNotRun(unmet, check.id));
    const opened = await this.open();
    return 'outcome' in opened ? opened : this.fence.around(() => attempt(opened, check));
  }

  /** A later attempt opens the subject again. */
  async close(): Promise<void> {
    const opened = await this.opening;
    if (!opened || 'outcome' in opened) return;
    this.opening = undefined;
    const fence = [...this.fence.used].sort().join('; ');
    this.info.details = { ...opened.details, ...(fence && { fence }) };
    await opened.close();
  }

  account(): SubjectAccount {
    return { ...this.info, ...this.subject.conclude?.() };
  }

  private open(): Promise<Session<unknown> | Attempt> {
    const { subject } = this;
    const checks = this.applying.map(({ check }) => check);
    const opening = async () => this.fence.around(() => subject.open(this.context, checks));
    return (this.opening ??= opening().catch((error: unknown) => {
      // Before a subject has started, even its own crash gives no verdict.
      if (!(error instanceof Mismatch))
        return unattempted(couldNotRun(error, `the start of ${subject.name}`));
      const reason = `${subject.name} did not start. ${error.message}`;
      return unattempted({ kind: 'not-run', reason, problem: reason });
    }));
  }
}
