import { demand } from '../../../harness/check';
import type { TestEvent } from '../scenario/events';
import type { RelayWorker } from '../scenario/relay-worker';
import type { Rows } from '../scenario/rows';
import type { Scenario } from '../scenario/scenario';
import { nextOf, passUntil, type Crew } from './passes';

const MOST_STRAY_SENDS = 20;

/** Moves the clock until every failed row, or each of these, is due. */
export async function awaitRetries(scenario: Scenario, only?: readonly TestEvent[]): Promise<void> {
  const rows = await scenario.rows();
  const failed = (only?.flatMap((event) => rows.of(event) ?? []) ?? rows.all).filter(
    (row) => row.status === 'FAILED',
  );
  for (const { nextAttemptAt, eventId } of failed) {
    const label = scenario.events.byId(eventId)?.label ?? eventId;
    demand(nextAttemptAt, `FAILED row ${label} to have a next_attempt_at`, 'none that reads as a time');
    await scenario.clock.goPast(nextAttemptAt);
  }
  if (failed.length > 0) scenario.scope.record('clock', 'action', 'retries fall due');
}

/** Moves the clock until every claim made so far has run out. */
export async function awaitLease(scenario: Scenario, worker: RelayWorker): Promise<void> {
  await scenario.clock.goPast(scenario.clock.now() + worker.settings.inFlightTimeoutMs);
  scenario.scope.record('clock', 'action', 'in-flight timeout passes');
}

/** Rows behind a DEAD one are left out: a relay may hold them for good. */
export function unfinished(scenario: Scenario, rows: Rows): TestEvent[] {
  const { all } = scenario.events;
  const dead = all.filter((event) => rows.status(event) === 'DEAD');
  const behindDead = (event: TestEvent): boolean =>
    dead.some(({ aggregateId, micros }) => aggregateId === event.aggregateId && micros <= event.micros);
  return all.filter((event) => rows.isOpen(event) && !behindDead(event));
}

/** Runs passes and moves the clock until every row is PUBLISHED or DEAD, or plainly never will be. */
export async function drain(scenario: Scenario, crew: Crew): Promise<void> {
  const worker = nextOf(scenario, crew);
  const { sends } = scenario.transcript;
  const overdue = (event: TestEvent): boolean =>
    scenario.sendsOf(event).length > Math.min(worker.settings.maxAttempts, 6) + scenario.strandings + 1;
  for (
    let rows = await scenario.rows();
    unfinished(scenario, rows).length > 0;
    rows = await scenario.rows()
  ) {
    // A relay that sends a row more often than it can be due would keep this loop going.
    if (scenario.events.all.some(overdue) || sends.filter(({ event }) => !event).length > MOST_STRAY_SENDS)
      return;
    const sent = sends.length;
    const pass = await nextOf(scenario, crew).pass();
    if (sends.length > sent) continue;
    await awaitRetries(scenario);
    if (scenario.strandings > 0 && pass.after.all.some((row) => row.status === 'IN_FLIGHT'))
      await awaitLease(scenario, worker);
    const open = unfinished(scenario, rows).length;
    if (
      !(await passUntil(
        scenario,
        crew,
        (now) => sends.length > sent || unfinished(scenario, now).length < open,
      ))
    )
      return;
  }
}

/** Drains, and demands that these events end PUBLISHED after a send that returned. */
export async function deliver(scenario: Scenario, crew: Crew, events: readonly TestEvent[]): Promise<void> {
  await drain(scenario, crew);
  const rows = await scenario.rows();
  for (const event of events) {
    const sends = scenario.sendsOf(event);
    demand(
      rows.status(event) === 'PUBLISHED' && sends.some(({ result }) => result === 'returned'),
      `${event.label} to be delivered and PUBLISHED in the end`,
      `${rows.status(event)} after ${sends.length} sends (${sends.map(({ result }) => result).join(', ') || 'never offered'})`,
    );
  }
}
