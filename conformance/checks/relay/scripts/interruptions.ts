import type { WriteMoment, WriteRule } from '../../../harness/database/write-faults';
import { demand } from '../../../harness/check';
import { eventually, resolvesWithin } from '../../../support/waiting';
import { accept, reject, type Answer } from '../scenario/scripted-broker';
import type { TestEvent } from '../scenario/events';
import type { Pass, Send } from '../scenario/transcript';
import type { RelayWorker } from '../scenario/relay-worker';
import type { RowStatus } from '../scenario/rows';
import type { Scenario } from '../scenario/scenario';
import { passThatSends } from './passes';

export interface OpenSend {
  readonly send: Send;
  /** Answers the send, and returns its pass once that has ended. */
  finish(answer?: Answer): Promise<Pass>;
}

/** Leaves the worker in the middle of sending the event. */
export async function holdSend(scenario: Scenario, worker: RelayWorker, event: TestEvent): Promise<OpenSend> {
  const hold = scenario.broker.hold(event);
  const pass = passThatSends(scenario, worker, event);
  const send = await Promise.race([hold.arrived, pass.then(() => hold.arrived)]);
  return {
    send,
    finish(answer = accept) {
      hold.release(answer);
      return pass;
    },
  };
}

/** The writes that put one of these events in this status. */
export function marking(status: RowStatus, events: readonly TestEvent[], moment: WriteMoment): WriteRule {
  const eventIds = events.map((event) => event.eventId);
  return { moments: [moment], leading: { status, eventIds } };
}

export type Mark = 'PUBLISHED' | 'FAILED' | 'DEAD';
export const MARK_MOMENTS = ['statement', 'commit'] as const;

/** Sends the event while the database refuses that one mark. Any other write succeeds. */
export async function refuseMark(
  scenario: Scenario,
  worker: RelayWorker,
  event: TestEvent,
  mark: Mark,
  moment: WriteMoment,
  answer = mark === 'PUBLISHED' ? accept : reject,
): Promise<Pass> {
  const faults = await scenario.writeFaults();
  // Armed only now: before its claim, a row that is being retried is FAILED already.
  const open = await holdSend(scenario, worker, event);
  const fault = await faults.refuse(marking(mark, [event], moment), `a refused mark ${mark}`, {
    hint: `No write marked the row ${mark} before the pass ended.`,
  });
  scenario.strandings += 1;
  const pass = await open.finish(answer);
  await faults.lift();
  fault.confirm();
  return pass;
}

/**
 * Leaves the event claimed, as a crash would: once its send arrives, every write fails until the
 * pass is over. Rows of the same batch are left claimed too.
 */
export async function strand(
  scenario: Scenario,
  worker: RelayWorker,
  event: TestEvent,
  answer = reject,
): Promise<Pass> {
  const faults = await scenario.writeFaults();
  const open = await holdSend(scenario, worker, event);
  const fault = await faults.refuse({ moments: ['statement'] }, 'the refusal of every write', {
    hint: 'No write followed the send before the pass ended.',
  });
  scenario.strandings += 1;
  const pass = await open.finish(answer);
  await faults.lift();
  fault.confirm();
  demand(
    pass.after.status(event) === 'IN_FLIGHT',
    `${event.label} to be committed as IN_FLIGHT during its send`,
    pass.after.status(event),
  );
  return pass;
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

const STALL_LIMIT_MS = 20_000;

/** Waits until the stall has caught a write of this work, or the work has ended without one. */
export async function awaitStall(scenario: Scenario, work: Promise<unknown>): Promise<void> {
  const faults = await scenario.writeFaults();
  let ended = false;
  void Promise.allSettled([work]).then(() => (ended = true));
  await eventually(async () => (await faults.fired()) > 0 || ended, STALL_LIMIT_MS);
}
