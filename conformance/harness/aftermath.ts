import { isGrave } from '../../reports/model';
import { LeftOut, Mismatch } from '../support/errors';
import { FaultMissed } from './fault-ledger';
import { Harmed, TryAgain, type Scope } from './scope';

const FIX =
  'After a fault, restore all that it broke: each connection, channel and lock, and whatever wakes the loop. Keep no pause or stale position.';

/** What the aftermath needs of a subject. */
export interface Recoverable {
  /** Ends every fault, and starts what is not running. */
  heal(): Promise<void> | void;
  /** Waits until nothing is outstanding in the log, or the subject's time is up. Returns that time. */
  drain(): Promise<number>;
  /** As an operator would. Absent where that could bring nothing back. */
  restart?(): Promise<void>;
  /** Gives the subject new work. Throws `Mismatch` where it does not do that as promptly as before. */
  probe?(): Promise<void>;
}

/** Finds out what became of all that is owed. What has not arrived even after a restart is lost. */
export async function settle(scope: Scope): Promise<void> {
  const { log, subject } = scope;
  if (!subject) return;
  await subject.heal();
  if (subject.restart) {
    // A deadline that has passed already need not be waited for again.
    if (!scope.findings.some(({ harm }) => harm === 'stalled')) log.deadline(await subject.drain());
    scope.review();
    if (log.outstanding.size > 0) await subject.restart();
  }
  log.deadline(await subject.drain(), true);
  scope.review();
}

async function probe(scope: Scope): Promise<void> {
  try {
    await scope.subject?.probe?.();
  } catch (error) {
    if (!(error instanceof Mismatch)) throw error;
    if (!(error instanceof Harmed))
      scope.object(
        ...error.findings.map((one) => ({ key: 'aftermath', fix: FIX, ...one, harm: one.harm ?? 'stalled' })),
      );
  }
}

/** Runs a scenario, and ends it as every other: heal, settle all that is owed, and after a fault, see that new work flows. */
export async function withAftermath<T>(scope: Scope, scenario: () => Promise<T> | T): Promise<T> {
  const open = (): Scope[] => [scope, ...scope.branches].filter(({ closed, subject }) => subject && !closed);
  let result: T;
  try {
    result = await scenario();
  } catch (error) {
    // After any other error the suite's own parts may be broken, and what is missing would say nothing of the subject.
    if ([Mismatch, LeftOut, FaultMissed, TryAgain].some((kind) => error instanceof kind))
      await Promise.allSettled(open().map(settle));
    throw error;
  }
  const conclude = async (each: Scope): Promise<void> => {
    await settle(each);
    if (each.faults.strikes() === 0 || each.findings.some(({ harm }) => isGrave(harm) || harm === 'stalled'))
      return;
    await probe(each);
    await settle(each);
  };
  await Promise.all(open().map(conclude));
  return result;
}
