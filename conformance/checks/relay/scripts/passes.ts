import { runningMs } from '../../../support/running-time';
import { eventually } from '../../../support/waiting';
import { labels, type EventOptions, type TestEvent } from '../scenario/events';
import { andThrew, type RelayWorker } from '../scenario/relay-worker';
import type { Rows } from '../scenario/rows';
import type { Scenario } from '../scenario/scenario';
import type { Pass } from '../scenario/transcript';

/** A worker, or several that take turns. */
export type Crew = RelayWorker | readonly RelayWorker[];

const IDLE_PASSES = 3;
const GRACE_MS = 1_200;
const TURNS = 20;
const TURN_MS = 100;

export function nextOf(crew: Crew): RelayWorker {
  const workers = [crew].flat();
  const worker = workers[(workers[0]?.scenario.transcript.passes.length ?? 0) % workers.length];
  if (!worker) throw new Error('A crew needs a worker.');
  return worker;
}

/**
 * Runs passes, without moving the clock, until `done` or until the relay has plainly stopped.
 * A relay need not fill its batch, so no single pass is taken as its last word.
 */
export async function passUntil(
  crew: Crew,
  done: (rows: Rows, pass: Pass) => boolean,
  errors?: 'may throw',
): Promise<boolean> {
  const { scenario } = nextOf(crew);
  let idlePasses = 0;
  let idleSince = runningMs();
  for (let busyPasses = 0; busyPasses < 10 + 2 * scenario.events.all.length;) {
    const worker = nextOf(crew);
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
export function sendsAgain(crew: Crew, events: readonly TestEvent[]): Promise<boolean> {
  const { scenario } = nextOf(crew);
  const before = events.map((event) => scenario.sendsOf(event).length);
  return passUntil(crew, () =>
    events.every((event, index) => scenario.sendsOf(event).length !== before[index]),
  );
}

/** Demands one more send of each event. `when` completes the sentence "… to be sent". */
export async function send(crew: Crew, events: readonly TestEvent[], when = 'once due'): Promise<void> {
  const { scenario } = nextOf(crew);
  const { sends } = scenario.transcript;
  const earlier = sends.length;
  if (await sendsAgain(crew, events)) return;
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

/** Commits a new event, and demands a send of it. */
export async function sendNew(
  worker: RelayWorker,
  name: string,
  { when, ...options }: EventOptions & { when?: string } = {},
): Promise<TestEvent> {
  const event = await worker.commit(name, options);
  await send(worker, [event], when);
  return event;
}

/** Gives the relay every chance to send what it should not. */
export async function runDry(crew: Crew): Promise<void> {
  for (let quiet = 0, passes = 0; quiet < 2 && passes < 12; passes += 1) {
    quiet = (await nextOf(crew).pass()).sends.length > 0 ? 0 : quiet + 1;
  }
}

/** The first pass in which the event is sent, whether or not that pass throws. */
export async function passThatSends(crew: Crew, event: TestEvent): Promise<Pass> {
  const { scenario } = nextOf(crew);
  let last: Pass | undefined;
  const sends = (_: Rows, pass: Pass): boolean => (last = pass).sends.some((sent) => sent.event === event);
  if ((await passUntil(crew, sends, 'may throw')) && last) return last;
  const observed = `no send in repeated passes (${last?.after.status(event) ?? ''})${andThrew(last?.error)}`;
  return scenario.giveUpOn([event], `${event.label} to be sent once due`, observed);
}
