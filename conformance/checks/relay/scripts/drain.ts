import { setTimeout as sleep } from 'node:timers/promises';
import { demand } from '../../../harness/check';
import type { EventOptions, TestEvent } from '../scenario/events';
import { andThrew, type RelayWorker } from '../scenario/relay-worker';
import type { Rows } from '../scenario/rows';
import type { Scenario } from '../scenario/scenario';
import { nextOf, passUntil, type Crew } from './passes';

const MOST_STRAY_SENDS = 20;
/** Enough for a pool to hand out each of its dead connections, and for a few claims to be lost with them. */
const MOST_ERRORS = 40;
const MOST_ROUNDS = 8;
export const RETRY_PAUSE_MS = 50;

/** Moves the clock until every failed row, or each of these, is due. */
export async function awaitRetries(scenario: Scenario, only?: readonly TestEvent[]): Promise<void> {
  const rows = await scenario.rows();
  const awaited = only?.flatMap((event) => rows.of(event) ?? []) ?? rows.all;
  const failed = awaited.filter((row) => row.status === 'FAILED');
  for (const { nextAttemptAt, eventId } of failed) {
    const label = scenario.events.byId(eventId)?.label ?? eventId;
    demand(nextAttemptAt, `FAILED row ${label} to have a next_attempt_at`, 'none that reads as a time');
    await scenario.clock.goPast(nextAttemptAt);
  }
  if (failed.length > 0) scenario.scope.record('clock', 'action', 'retries fall due');
}

/** Moves the clock until every claim made so far has run out. */
export async function awaitLease(worker: RelayWorker): Promise<void> {
  const { scenario } = worker;
  // Only a claim that runs out under a pass accounts for a repeat. Any other was left by a fault that does.
  const underPass = scenario.workers.some(({ passing }) => passing);
  scenario.outlastsLease ||= underPass;
  const reach = { repeats: Number(underPass), ofOneSend: true };
  scenario.scope.log.fault('clock', 'the in-flight timeout passes', reach);
  await scenario.clock.goPast(scenario.clock.now() + worker.settings.inFlightTimeoutMs);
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
export async function drain(crew: Crew): Promise<void> {
  const worker = nextOf(crew);
  const { scenario } = worker;
  const { sends } = scenario.transcript;
  const overdue = (event: TestEvent): boolean =>
    scenario.sendsOf(event).length > Math.min(worker.settings.maxAttempts, 6) + scenario.strandings + 1;
  for (;;) {
    const open = unfinished(scenario, await scenario.rows()).length;
    if (open === 0) return;
    // A relay that sends a row more often than it can be due would keep this loop going.
    if (scenario.events.all.some(overdue) || sends.filter(({ event }) => !event).length > MOST_STRAY_SENDS)
      return;
    const sent = sends.length;
    const pass = await nextOf(crew).pass();
    if (sends.length > sent) continue;
    await awaitRetries(scenario);
    if (scenario.strandings > 0 && pass.after.all.some((row) => row.status === 'IN_FLIGHT'))
      await awaitLease(worker);
    const moved = (rows: Rows): boolean => sends.length > sent || unfinished(scenario, rows).length < open;
    if (!(await passUntil(crew, moved))) return;
  }
}

/** As `drain`, by passes that may throw, and only until `done`. It moves the clock for these events. */
export async function persevere(
  crew: Crew,
  events: readonly TestEvent[],
  done: (rows: Rows) => boolean,
): Promise<void> {
  const { scenario } = nextOf(crew);
  for (let errors = 0, rounds = 0; errors < MOST_ERRORS && rounds < MOST_ROUNDS + events.length;) {
    const worker = nextOf(crew);
    const { after, error, sends } = await worker.tryPass();
    if (done(after)) return;
    if (error !== undefined && sends.length === 0) await sleep(errors++ ? RETRY_PAUSE_MS : 0);
    else rounds += 1;
    // A claim that throws on one row may have taken others, so a relay that keeps throwing gets its time too.
    if (sends.length > 0 || (error !== undefined && errors % 10 > 0)) continue;
    await awaitRetries(scenario, events);
    if (events.some((event) => after.status(event) === 'IN_FLIGHT')) await awaitLease(worker);
  }
  await passUntil(crew, done, 'may throw');
}

async function demandDelivered(scenario: Scenario, events: readonly TestEvent[], when: string) {
  const rows = await scenario.rows();
  const left = events.filter(
    (event) => rows.isOpen(event) || scenario.scope.log.deliveriesOf({ id: event.eventId }) === 0,
  );
  const [event] = left;
  if (!event) return;
  const results = scenario.sendsOf(event).map(({ result }) => result);
  const sends = `${results.length} sends (${results.join(', ') || 'never offered'})`;
  const observed = `${rows.status(event)} after ${sends}${andThrew(scenario.transcript.passes.at(-1)?.error)}`;
  scenario.giveUpOn(left, `${event.label} to be delivered ${when}`, observed);
}

/** Drains, and demands that these events end PUBLISHED after a send that returned. */
export async function deliver(crew: Crew, events: readonly TestEvent[]): Promise<void> {
  const { scenario } = nextOf(crew);
  await drain(crew);
  await demandDelivered(scenario, events, 'and PUBLISHED in the end');
  const rows = await scenario.rows();
  for (const event of events) rows.demand(event, 'be', 'PUBLISHED', 'in the end');
}

export async function deliverNew(worker: RelayWorker, name: string, options?: EventOptions): Promise<void> {
  await deliver(worker, [await worker.commit(name, options)]);
}

/** Demands that the events are delivered in the end, by passes that may throw on the way. */
export async function deliverDespiteErrors(
  worker: RelayWorker,
  events: readonly TestEvent[],
  when: string,
): Promise<void> {
  const { scenario } = worker;
  await persevere(worker, events, (rows) => !events.some((event) => rows.isOpen(event)));
  await demandDelivered(scenario, events, when);
}
