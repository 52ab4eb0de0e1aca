import { types } from 'node:util';
import type { Finding } from '../../reports/model';
import { errorMessage } from '../support/error-message';
import { Mismatch, NotRun, SetupError, type Check, type Observation } from '../harness/check';
import { Journal } from '../harness/journal';
import type { Session } from '../harness/suite';

export type Outcome =
  ({ kind: 'returned' } & Observation) | { kind: 'mismatch'; findings: readonly Finding[] } | NotRunOutcome;

export interface NotRunOutcome {
  kind: 'not-run';
  reason: string;
  /** Set when the cause also leaves the run without a verdict. */
  problem?: string;
}

/** What happened when a check ran, before the profile and the baseline have their say. */
export interface Attempt {
  readonly outcome: Outcome;
  readonly journal: Journal;
  readonly durationMs: number;
}

export function unattempted(outcome: Outcome): Attempt {
  return { outcome, journal: new Journal(), durationMs: 0 };
}

/** An error that nothing expected is the suite's own fault, and keeps its stack for the bug report. */
export function problemText(error: unknown, during: string): string {
  if (error instanceof SetupError) return error.message;
  const detail = (types.isNativeError(error) && error.message && error.stack) || errorMessage(error);
  return `The suite itself failed during ${during}: ${detail}`;
}

export function couldNotRun(error: unknown, during: string): NotRunOutcome {
  if (error instanceof NotRun) return { kind: 'not-run', reason: error.message };
  const problem = problemText(error, during);
  return { kind: 'not-run', reason: problem.replace(/\n[^]*/, ''), problem };
}

export async function attempt(session: Session<unknown>, check: Check<unknown>): Promise<Attempt> {
  const journal = new Journal();
  const startedAt = performance.now();
  let outcome: Outcome;
  try {
    const { summary, trait }: Observation = (await session.run(check, journal)) ?? {};
    if (check.level === 'trait' && !trait) throw new Error('the trait check named no value');
    outcome = { kind: 'returned', summary, trait };
  } catch (error) {
    outcome =
      error instanceof Mismatch
        ? { kind: 'mismatch', findings: error.findings }
        : couldNotRun(error, check.id);
  }
  return { outcome, journal, durationMs: Math.round(performance.now() - startedAt) };
}
