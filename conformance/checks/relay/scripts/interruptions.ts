import type { WriteFaults, WriteMoment } from '../../../harness/database/write-faults';
import type { ArmedFault } from '../../../harness/fault-ledger';
import { eventually, resolvesWithin } from '../../../support/waiting';
import type { EventOptions, TestEvent } from '../scenario/events';
import type { RelayWorker } from '../scenario/relay-worker';
import type { RowStatus } from '../scenario/rows';
import type { Scenario } from '../scenario/scenario';
import { accept, reject, type Answer } from '../scenario/scripted-broker';
import type { Pass } from '../scenario/transcript';
import { passThatSends } from './passes';

export const MARKS = ['PUBLISHED', 'FAILED', 'DEAD'] as const;
export type Mark = (typeof MARKS)[number];
export const MARK_MOMENTS = ['statement', 'commit'] as const;
const STALL_LIMIT_MS = 20_000;

/** Leaves the worker in the middle of sending the event. `finish` answers the send, and returns its pass. */
export async function holdSend(worker: RelayWorker, event: TestEvent) {
  const { scenario } = worker;
  const hold = scenario.broker.hold(event);
  const pass = passThatSends(worker, event);
  const send = await Promise.race([hold.arrived, pass.then(() => hold.arrived)]);
  return {
    send,
    finish(answer = accept): Promise<Pass> {
      hold.release(answer);
      return pass;
    },
  };
}

/** Refuses or stalls the writes that put one of these events in this status. */
export async function faultWrites(
  scenario: Scenario,
  action: 'refuse' | 'stall',
  [status, moment]: [RowStatus, WriteMoment],
  events: readonly TestEvent[],
): Promise<ArmedFault> {
  const write = status === 'IN_FLIGHT' ? 'claim' : `mark ${status}`;
  const rule = { moments: [moment], leading: { status, eventIds: events.map(({ eventId }) => eventId) } };
  const text = action === 'refuse' ? `a refused ${write}` : `a ${write} that waits at its commit`;
  return (await scenario.writeFaults())[action](rule, text, { hint: `No write made the row ${status}.` });
}

/** The fault is armed only once the send has come: before its claim, a row that is being retried is FAILED already. */
async function failAfterSend(
  worker: RelayWorker,
  event: TestEvent,
  answer: Answer,
  arm: (faults: WriteFaults) => Promise<ArmedFault>,
): Promise<Pass> {
  const faults = await worker.scenario.writeFaults();
  const open = await holdSend(worker, event);
  const fault = await arm(faults);
  worker.scenario.strandings += 1;
  const pass = await open.finish(answer);
  await faults.lift();
  fault.confirm();
  return pass;
}

/** Sends the event while the database refuses that one mark. Any other write succeeds. */
export function refuseMark(
  worker: RelayWorker,
  event: TestEvent,
  mark: Mark,
  moment: WriteMoment,
  answer = mark === 'PUBLISHED' ? accept : reject,
): Promise<Pass> {
  const { scenario } = worker;
  return failAfterSend(worker, event, answer, () => faultWrites(scenario, 'refuse', [mark, moment], [event]));
}

/**
 * Leaves the event claimed, as a crash would: once its send arrives, every write fails until the
 * pass is over. Rows of the same batch are left claimed too.
 */
export async function strand(worker: RelayWorker, event: TestEvent, answer = reject): Promise<Pass> {
  const hint = 'No write followed the send before the pass ended.';
  const pass = await failAfterSend(worker, event, answer, (faults) =>
    faults.refuse({ moments: ['statement'] }, 'the refusal of every write', { hint }),
  );
  pass.after.demand(event, 'be', 'IN_FLIGHT', 'by a commit, during its send');
  return pass;
}

export async function strandNew(worker: RelayWorker, name: string, options?: EventOptions) {
  const event = await worker.commit(name, options);
  await strand(worker, event);
  return event;
}

/** Sends the event, and leaves the mark that follows waiting at its commit until the write faults are lifted. */
export async function stallMark(worker: RelayWorker, event: TestEvent, mark: Mark) {
  await worker.scenario.writeFaults();
  const open = await holdSend(worker, event);
  const stall = await faultWrites(worker.scenario, 'stall', [mark, 'commit'], [event]);
  const pass = open.finish(mark === 'PUBLISHED' ? accept : reject);
  await awaitStall(worker.scenario, pass);
  return { stall, pass };
}

/**
 * Whether the work ends, rather than waiting on a database lock that someone else holds.
 * Be `patient` where waiting fails the check: a slow database may look blocked for a moment.
 */
export async function endsUnblocked(
  scenario: Scenario,
  work: Promise<unknown>,
  { alreadyWaiting = 0, patient = false } = {},
): Promise<boolean> {
  for (let sightings = 0; sightings < (patient ? 75 : 10);) {
    if (await resolvesWithin(40, work)) return true;
    sightings = (await scenario.database.waitingConnections()) > alreadyWaiting ? sightings + 1 : 0;
  }
  return false;
}

/** Waits until the stall has caught a write of this work, or the work has ended without one. */
export async function awaitStall(scenario: Scenario, work: Promise<unknown>): Promise<void> {
  const faults = await scenario.writeFaults();
  await whileRunning(work, async () => (await faults.fired()) > 0);
}

/** Waits until `seen` holds, or the work has ended. */
export async function whileRunning(work: Promise<unknown>, seen: () => Promise<boolean>): Promise<void> {
  let ended = false;
  void Promise.allSettled([work]).then(() => (ended = true));
  await eventually(async () => (await seen()) || ended, STALL_LIMIT_MS);
}
