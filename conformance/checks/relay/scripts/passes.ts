import { runningMs } from '../../../support/running-time';
import { eventually } from '../../../support/waiting';
import { labels, type TestEvent } from '../scenario/events';
import type { Pass } from '../scenario/transcript';
import { failedWith, type RelayWorker } from '../scenario/relay-worker';
import type { Rows } from '../scenario/rows';
import type { Scenario } from '../scenario/scenario';

/** A worker, or several that take turns. */
export type Crew = RelayWorker | readonly RelayWorker[];

const IDLE_PASSES = 3;
const GRACE_MS = 1_200;
const TURNS = 20;
const TURN_MS = 100;

export function nextOf(scenario: Scenario, crew: Crew): RelayWorker {
  const workers = [crew].flat();
  const worker = workers[scenario.transcript.passes.length % workers.length];
  if (!worker) throw new Error('A crew needs a worker.');
  return worker;
}

/**
 * Runs passes, without moving the clock, until `done` or until the relay has plainly stopped.
 * A relay need not fill its batch, so no single pass is taken as its last word.
 */
export async function passUntil(
  scenario: Scenario,
  crew: Crew,
  done: (rows: Rows, pass: Pass) => boolean,
  errors?: 'may throw',
): Promise<boolean> {
  let idlePasses = 0;
  let idleSince = runningMs();
  for (let busyPasses = 0; busyPasses < 10 + 2 * scenario.events.all.length;) {
    const worker = nextOf(scenario, crew);
    const isLate = runningMs() - idleSince > GRACE_MS;
    const pass = await (errors ? worker.tryPass() : worker.pass());
    if (done(pass.after, pass)) return true;
    if (pass.sends.length > 0) {
      busyPasses += 1;
      idlePasses = 0;
      idleSince = runningMs();
    } else if (++idlePasses >= IDLE_PASSES) {
      if (isLate) break;
      await scenario.scope.watch('a send by an idle relay', GRACE_MS / 4);
    }
  }
  return false;
}

/**
 * Whether something happens just after a pass has returned. The wait is in turns, each of which ends with a reply
 * from every idle worker, so that it cannot run out on a process that the machine kept waiting.
 */
export async function soon(
  scenario: Scenario,
  happened: () => boolean | Promise<boolean>,
  turns = TURNS,
): Promise<boolean> {
  for (let turn = 0; turn < turns; turn += 1) {
    if (await eventually(happened, TURN_MS)) return true;
    for (const worker of scenario.workers)
      if (worker.started && !worker.killed && !worker.passing) await worker.logLines();
  }
  return happened();
}

/** Whether each event gets one more send. */
export function sendsAgain(scenario: Scenario, crew: Crew, events: readonly TestEvent[]): Promise<boolean> {
  const before = events.map((event) => scenario.sendsOf(event).length);
  return passUntil(scenario, crew, () =>
    events.every((event, index) => scenario.sendsOf(event).length !== before[index]),
  );
}

/** Demands one more send of each event. `when` completes the sentence "… to be sent". */
export async function send(
  scenario: Scenario,
  crew: Crew,
  events: readonly TestEvent[],
  when = 'once due',
): Promise<void> {
  const { sends } = scenario.transcript;
  const earlier = sends.length;
  if (await sendsAgain(scenario, crew, events)) return;
  const since = sends.slice(earlier);
  const unsent = events.filter((event) => !since.some((later) => later.event === event));
  const strangers = since.filter((later) => !later.event).length;
  const rows = await scenario.rows();
  scenario.giveUpOn(
    unsent,
    `${labels(unsent)} to be sent ${when}`,
    `no send in repeated passes (${unsent.map((event) => rows.status(event)).join(', ')})` +
      (strangers ? `; ${strangers} sends held no event id in their value or headers` : ''),
  );
}

/** Gives the relay every chance to send what it should not. */
export async function runDry(scenario: Scenario, crew: Crew): Promise<void> {
  for (let quiet = 0, passes = 0; quiet < 2 && passes < 12; passes += 1) {
    quiet = (await nextOf(scenario, crew).pass()).sends.length > 0 ? 0 : quiet + 1;
  }
}

/** The first pass in which the event is sent, whether or not that pass throws. */
export async function passThatSends(
  scenario: Scenario,
  worker: RelayWorker,
  event: TestEvent,
): Promise<Pass> {
  let last: Pass | undefined;
  const sends = (_: Rows, pass: Pass): boolean => (last = pass).sends.some((sent) => sent.event === event);
  if ((await passUntil(scenario, worker, sends, 'may throw')) && last) return last;
  const threw = last?.error === undefined ? '' : `; ${failedWith(last.error)}`;
  const observed = `no send in repeated passes (${last?.after.status(event) ?? ''})${threw}`;
  return scenario.giveUpOn([event], `${event.label} to be sent once due`, observed);
}
