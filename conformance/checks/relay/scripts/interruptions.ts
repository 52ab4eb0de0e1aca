import { setTimeout as sleep } from 'node:timers/promises';
import type { WriteMoment, WriteRule } from '../../../faults/database-writes';
import { demand } from '../../../harness/check';
import { resolvesWithin } from '../../../support/waiting';
import { accept, reject, type Answer } from '../scenario/scripted-broker';
import type { TestEvent } from '../scenario/events';
import type { Pass, Send } from '../scenario/transcript';
import type { RelayWorker } from '../scenario/relay-worker';
import type { RowStatus } from '../scenario/rows';
import type { Scenario } from '../scenario/scenario';
import { passThatSends } from './passes';

/** Long enough for a request that a relay has already made to reach the suite. Used only to see more. */
export function dwell(): Promise<void> {
  return sleep(60);
}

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
export function marking(
  scenario: Scenario,
  status: RowStatus,
  events: readonly TestEvent[],
  moment: WriteMoment,
): WriteRule {
  const eventIds = events.map((event) => event.eventId);
  return { moments: [moment], leading: { rowsQuery: scenario.database.rowsQuery, status, eventIds } };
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
  const faults = await scenario.database.faults();
  // Armed only now: before its claim, a row that is being retried is FAILED already.
  const open = await holdSend(scenario, worker, event);
  await faults.refuse(marking(scenario, mark, [event], moment));
  scenario.fault(`marking ${event.label} ${mark} fails at the ${moment}`);
  scenario.strandings += 1;
  const pass = await open.finish(answer);
  demand(
    (await faults.fired()) > 0,
    `a write that marks ${event.label} ${mark} before the pass ends`,
    `no such write; the row is ${pass.after.status(event)}`,
  );
  await faults.lift();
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
  const faults = await scenario.database.faults();
  const open = await holdSend(scenario, worker, event);
  await faults.refuse({ moments: ['statement'] });
  scenario.fault('every write fails');
  scenario.strandings += 1;
  const pass = await open.finish(answer);
  await faults.lift();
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

/** Waits, within a limit, for what a relay may do just after its pass has returned. */
export async function allowTimeFor(
  condition: () => boolean | Promise<boolean>,
  limitMs = 2_000,
): Promise<boolean> {
  const deadline = performance.now() + limitMs;
  while (!(await condition())) {
    if (performance.now() > deadline) return false;
    await sleep(10);
  }
  return true;
}
