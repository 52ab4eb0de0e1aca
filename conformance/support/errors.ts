import type { Finding } from '../../reports/model';

/** The subject broke the rule, crashed, hung or breached the protocol. */
export class Mismatch extends Error {
  readonly findings: readonly Finding[];

  constructor(...findings: [Finding, ...Finding[]]) {
    super(`Expected ${findings[0].expected}; observed ${findings[0].observed}`);
    this.findings = findings;
  }
}

/** The check should have judged, and could not: a capability or a service is missing, or its fault never struck. */
export class NotRun extends Error {}

/** The check cannot apply to this design or this server. The message completes "… is left out, since". */
export class LeftOut extends Error {}

/** The run cannot give a verdict (exit 2): bad config, or a service or subject that did not start. */
export class SetupError extends Error {}
