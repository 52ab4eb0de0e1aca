import type { TransactionEnd } from '../../../driver/relay-protocol';
import { FIXES } from '../../../history/remedies';
import { eventually } from '../../../support/waiting';
import { causedBy } from '../destination/gate';
import type { RigParts } from '../rig/rig';
import { AppendFailed } from '../writers/writers';
import type { Call } from './call';
import { isSuccess, type Answer } from './http';

export const LAST_REPLY_MS = 2_000;

/** A request that waits at its commit, or has been answered. */
export interface Asked {
  readonly call: Call;
  /** Its number in the log. */
  readonly tx: number;
  readonly answered: Promise<void>;
  /** Is called before its commit is made to fail, and the result with the answer. */
  readonly forgiveExit: () => (answer: Answer) => Promise<void>;
}

/** Lets its commit through or fails it, and records what the wire shows. Returns the failure where nothing committed. */
export async function conclude(
  { call, tx, answered, forgiveExit }: Asked,
  end: TransactionEnd,
  { gate, scope }: Pick<RigParts, 'gate' | 'scope'>,
): Promise<AppendFailed | undefined> {
  const { log } = scope;
  // With no marker, only its reply tells which messages are its own.
  const isTraceable = call.isMarked;
  const isCommitted = (): boolean => call.committedTables.size > 0;
  const isSending = (): boolean => [...gate.waiting].some(causedBy(call.event));
  call.isVoid = end === 'rollback';
  if (!call.isVoid && call.lesson) log.commit(tx);
  const forgive = call.isVoid ? forgiveExit() : undefined;
  call.decision.resolve(end);
  // An application may wait for its own send before it answers.
  await Promise.race([
    answered,
    eventually(() => !!call.answer || (!call.isVoid && isCommitted() && isSending()), Infinity),
  ]);
  const { answer, lesson } = call;
  if (!answer || isSuccess(answer)) {
    // It may have answered ahead of its commit.
    const isEarly = lesson && !(await eventually(isCommitted, LAST_REPLY_MS));
    if (call.isVoid) log.commit(tx);
    call.isVoid = false;
    log.end(
      tx,
      'committed',
      isEarly ? { error: `${answer?.told ?? ''}, though it had not committed` } : undefined,
    );
    const idle = lesson?.writes.find(
      ({ table, marked, isCall }) =>
        marked && !isCall && call.committedTables.has(table) && !call.changed.has(table),
    );
    if (idle && call.changed.size > 0)
      scope.object({
        key: 'unchanged',
        harm: 'invented',
        expected: 'an event only for a change that was made',
        observed: `${answer?.told ?? 'a request'}: its "${idle.text}" changed no row, and it committed a write to ${[...call.changed].join(', ')}`,
        fix: 'Look at the number of rows that the write changed, and append no event where that is none.',
      });
    return undefined;
  }
  const written = [...call.committedTables];
  const [absent] = lesson?.writes.filter(({ table }) => !written.includes(table)) ?? [];
  const tear =
    absent && written.length > 0 ? `, with ${written.join(', ')} written and ${absent.table} not` : '';
  const error = answer.told + tear;
  // What committed alone may be the event itself. A transaction with two tables has a business row too.
  if (absent && written.length === 1 && !(call.isVoid && isTraceable))
    scope.defer(() => {
      if (isTraceable && log.deliveriesOf(call.event) === 0) return;
      const harm = isTraceable ? 'invented' : 'lost';
      const expected = 'a business row and its event to be both there or both absent';
      scope.object({ key: 'torn', harm, expected, observed: error, fix: FIXES.oneTransaction });
    });
  if (call.isVoid) {
    await forgive?.(answer);
    log.end(tx, 'rolled-back');
    return undefined;
  }
  call.isVoid = written.length === 0;
  const isSure = call.isVoid ? !call.isInDoubt && lesson?.writes.some(({ marked }) => marked) : isTraceable;
  log.end(tx, !isSure ? 'unknown' : call.isVoid ? 'rolled-back' : 'committed', { error });
  return written.length > 0 ? undefined : new AppendFailed(answer.told, scope.faults.strikes() > 0);
}
