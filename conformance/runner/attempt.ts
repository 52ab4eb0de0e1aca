import { types } from 'node:util';
import { isGrave, type Finding } from '../../reports/model';
import { LeftOut, Mismatch, NotRun, SetupError, type Check, type Observation } from '../harness/check';
import { FaultMissed } from '../harness/fault-ledger';
import { firstUnmet } from '../harness/needs';
import { Harmed, MOST_ATTEMPTS, Scope, TryAgain } from '../harness/scope';
import type { Session } from '../harness/suite';
import { errorMessage } from '../support/error-message';
import { thrownInCheck, type Thrown } from '../support/thrown';
import { withExceptions } from './exceptions';

export type Outcome =
  | ({ kind: 'returned' } & Observation)
  | { kind: 'mismatch'; findings: readonly Finding[] }
  | { kind: 'left-out'; reason: string }
  | NotRunOutcome;

export interface NotRunOutcome {
  kind: 'not-run';
  reason: string;
  /** Set when the cause also leaves the run without a verdict. */
  problem?: string;
}

/** What happened when a check ran, before the profile and the baseline have their say. */
export interface Attempt {
  readonly outcome: Outcome;
  readonly scope: Scope;
  readonly durationMs: number;
}

export function unattempted(outcome: Outcome): Attempt {
  return { outcome, scope: new Scope(), durationMs: 0 };
}

/** An error that nothing expected is the suite's own fault, and keeps its stack for the bug report. */
export function problemText(error: unknown, during: string): string {
  if (error instanceof SetupError) return error.message;
  const detail = (types.isNativeError(error) && error.message && error.stack) || errorMessage(error);
  return `The suite itself failed during ${during}: ${detail}`;
}

export function couldNotRun(error: unknown, during: string): Outcome {
  if (error instanceof LeftOut) return { kind: 'left-out', reason: error.message };
  if (error instanceof NotRun) return { kind: 'not-run', reason: error.message };
  const problem = problemText(error, during);
  return { kind: 'not-run', reason: problem.replace(/\n[^]*/, ''), problem };
}

/** Harm that a check saw stands whatever its faults did. A pass stands only when they all struck. */
async function observe(session: Session<unknown>, check: Check<unknown>, scope: Scope): Promise<Observation> {
  const unmet = session.facts === undefined ? undefined : firstUnmet(check.needs, session.facts);
  if (unmet) throw unmet;
  let observation: Observation;
  try {
    observation = (await session.run(check, scope)) ?? {};
  } catch (error) {
    // What the check found outranks a clean-up that failed after it.
    await scope.close().catch((later: unknown) => {
      if (!(error instanceof Mismatch)) throw later;
    });
    throw error;
  }
  await scope.close();
  const miss = scope.faults.firstMiss();
  if (miss) throw miss;
  if (check.level === 'trait' && !observation.trait) throw new Error('the trait check named no value');
  return observation;
}

/** The judge has the last word on every log of the attempt, however its check ended. */
function closeAccounts(scope: Scope): string | undefined {
  const all = [...new Set([scope.featured ?? scope, scope, ...scope.branches])].filter(
    ({ superseded }) => !superseded,
  );
  for (const each of all) each.review();
  scope.objections.unshift(...all.flatMap(({ findings }) => findings));
  return all.flatMap(({ doubts, dismissed }) => (dismissed ? [] : doubts))[0];
}

/** Load may cost a check its verdict, and never changes it: a miss or a doubt earns another attempt, and harm stands. */
export async function attempt(session: Session<unknown>, check: Check<unknown>): Promise<Attempt> {
  const startedAt = performance.now();
  let earlier: Scope | undefined;
  for (let count = 1; ; count++) {
    const scope = new Scope(count);
    const thrown: Thrown[] = [];
    let outcome: Outcome;
    let inconclusive = false;
    try {
      const { summary, trait } = await thrownInCheck.run(thrown, () => observe(session, check, scope));
      outcome = { kind: 'returned', summary, trait };
    } catch (error) {
      inconclusive = error instanceof TryAgain || error instanceof FaultMissed;
      const findings = error instanceof Mismatch && !(error instanceof Harmed) ? error.findings : [];
      outcome =
        error instanceof Mismatch
          ? { kind: 'mismatch', findings: withExceptions(findings, thrown) }
          : couldNotRun(error, check.id);
    }
    if (scope.spoiled) {
      const blank = Object.assign(new Scope(), { logTail: scope.quotedLog });
      const durationMs = Math.round(performance.now() - startedAt);
      return { outcome: couldNotRun(scope.spoiled, check.id), scope: blank, durationMs };
    }
    const doubt = closeAccounts(scope);
    if (doubt !== undefined && outcome.kind !== 'mismatch' && !('problem' in outcome)) {
      outcome = {
        kind: 'not-run',
        reason: `The machine was so busy that it may have caused this: ${doubt}.`,
      };
      inconclusive = true;
    }
    scope.objections.push(...withExceptions(scope.objections.splice(0), thrown));
    const isSame = (one: Finding) => (other: Finding) =>
      (one.key ?? one.expected) === (other.key ?? other.expected);
    const unrepeated = earlier?.objections.filter((one) => !scope.objections.some(isSame(one))) ?? [];
    scope.objections.push(...unrepeated);
    if (earlier && unrepeated.length > 0) scope.branches.push(earlier.telling);
    if (earlier?.story && unrepeated.length > 0 && !scope.story)
      [scope.story, scope.rerunWith] = [earlier.story, earlier.rerunWith];
    earlier = scope;
    if (!inconclusive || count === MOST_ATTEMPTS || scope.objections.some(({ harm }) => isGrave(harm)))
      return { outcome, scope, durationMs: Math.round(performance.now() - startedAt) };
  }
}
