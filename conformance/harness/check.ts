import type { Finding, Harm, Level } from '../../reports/model';
import { Mismatch } from '../support/errors';
import type { Need } from './needs';

export { LeftOut, Mismatch, NotRun, SetupError } from '../support/errors';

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
  /** Roughly how long it takes on the reference, where that is far above its suite's usual. Long checks start first. */
  readonly seconds?: number;
}

export interface Observation {
  /** What a pass examined. */
  summary?: string;
  /** The value that a trait check saw. */
  trait?: string;
}

/** A check passes by returning, fails by throwing `Mismatch`, and abstains by throwing `NotRun`. */
export interface Check<Context, Facts = unknown> extends CheckDescription {
  /** Held against the `facts` of the subject, or of its session. */
  readonly needs?: readonly Need<Facts>[];
  // eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- most checks have nothing to add to a pass
  run(context: Context): Promise<Observation | void> | Observation | void;
}

export function demand(
  condition: unknown,
  expected: string,
  observed: string,
  harm?: Harm,
): asserts condition {
  if (!condition) throw new Mismatch({ expected, observed, harm });
}

export function demandNone(findings: readonly Finding[]): void {
  const [first, ...rest] = findings;
  if (first) throw new Mismatch(first, ...rest);
}
