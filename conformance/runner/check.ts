import type { Finding, Level } from '../../reports/model';

/** What the catalogue, `list` and `explain` show of a check. */
export interface CheckDescription {
  /** Slash-separated, such as `relay/report-after-commit`. */
  readonly id: string;
  readonly level: Level;
  /** The rule, in one sentence. */
  readonly rule: string;
  readonly remedy: string;
  /** For a trait: the value that R0 pins. Without it, only a baseline pins the trait. */
  readonly r0?: string;
}

export interface Observation {
  /** What a pass examined. */
  summary?: string;
  /** The value that a trait check saw. */
  trait?: string;
}

/** A check passes by returning, fails by throwing `Mismatch`, and abstains by throwing `NotRun`. */
export interface Check<Context> extends CheckDescription {
  // eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- most checks have nothing to add to a pass
  run(context: Context): Promise<Observation | void> | Observation | void;
}

/** The subject broke the rule, crashed, hung or breached the protocol. */
export class Mismatch extends Error {
  readonly findings: readonly Finding[];

  constructor(...findings: [Finding, ...Finding[]]) {
    super(`Expected ${findings[0].expected}; observed ${findings[0].observed}`);
    this.findings = findings;
  }
}

/** The check could not judge: a capability or a service is missing, or its fault never fired. */
export class NotRun extends Error {}

/** The run cannot give a verdict (exit 2): bad config, or a service or subject that did not start. */
export class SetupError extends Error {}

export function demand(condition: unknown, expected: string, observed: string): asserts condition {
  if (!condition) throw new Mismatch({ expected, observed });
}

export function demandNone(findings: readonly Finding[]): void {
  const [first, ...rest] = findings;
  if (first) throw new Mismatch(first, ...rest);
}
