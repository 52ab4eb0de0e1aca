import { demandNone, type Observation } from '../../../harness/check';
import type { Finding } from '../../../../reports/model';
import { ERROR_TEXTS } from '../scenario/scripted-broker';
import { failures, type Settings } from '../scenario/transcript';
import type { RelayWorker } from '../scenario/relay-worker';
import type { Scenario } from '../scenario/scenario';
import { judge, type Judge } from '../judges/judge';
import { drain } from './drain';
import { strand } from './interruptions';
import { soon, runDry, send } from './passes';

/**
 * Takes events along every path, since a careless fork is often wrong on only one: delivered at
 * once, on a retry, on the last attempt, and never.
 */
export async function tour(scenario: Scenario, worker: RelayWorker): Promise<void> {
  const { events, broker } = scenario;
  const doomed = events.next('doomed');
  const smooth = events.next('smooth');
  const retried = events.next('retried');
  const lastChance = events.next('last-chance');
  const follower = events.next('follower', { on: retried });
  broker.fail(doomed);
  broker.fail(retried, 1);
  broker.fail(follower, 1);
  broker.fail(lastChance, worker.settings.maxAttempts - 1);
  await worker.append([doomed, smooth, retried, lastChance, follower]);
  await drain(scenario, worker);
  await runDry(scenario, worker);
  await awaitReports(scenario);
}

/** Adds rows that `successor` reclaims, and then delivers, retries, and gives up on. */
export async function reclaimTour(
  scenario: Scenario,
  worker: RelayWorker,
  successor = worker,
): Promise<void> {
  const abandon = async (name: string, failedSends: number): Promise<void> => {
    const event = scenario.events.next(name);
    scenario.broker.fail(event, failedSends);
    await worker.append([event]);
    await strand(scenario, worker, event);
  };
  await abandon('reclaimed', 1);
  await abandon('reclaimed-then-failed', 2);
  await drain(scenario, successor);
  for (const each of new Set([worker, successor])) await each.restart({ maxAttempts: 1 });
  await abandon('reclaimed-then-dead', 2);
  await drain(scenario, successor);
  await awaitReports(scenario);
}

/** Takes one event for each kind of error through all its attempts. */
export async function failInEveryWay(scenario: Scenario, worker: RelayWorker): Promise<void> {
  const events = ERROR_TEXTS.map((text) => {
    const event = scenario.events.next(`"${text}"`, { eventType: 'OrderPlaced' });
    scenario.broker.fail(event, Infinity, text);
    return event;
  });
  await worker.append(events);
  await send(scenario, worker, events);
  await drain(scenario, worker);
}

/** A relay may forward a report just after its pass has returned. */
export async function awaitReports(scenario: Scenario): Promise<void> {
  const { transcript } = scenario;
  const owed = failures(transcript).filter(({ pass }) => pass.settings.reporter === 'forward');
  await soon(scenario, () => transcript.reports.length >= owed.length);
}

/** A judge that finds nothing proves nothing unless the relay went down every path. */
export function tourGaps({ transcript }: Scenario): Finding[] {
  const reached = new Set<string>(
    transcript.passes.flatMap((pass) => pass.after.all.map((row) => row.status)),
  );
  return ['PUBLISHED', 'FAILED', 'DEAD']
    .filter((status) => !reached.has(status))
    .map((status) => ({
      expected: `a row to become ${status}, so that this rule can be judged on that path`,
      observed: `none did in ${transcript.passes.length} passes`,
    }));
}

/** A check that takes the tour and gives its transcript to the judges. */
export async function judgeTour(
  scenario: Scenario,
  judges: Judge[],
  { reclaims = false, ...settings }: Partial<Settings> & { reclaims?: boolean } = {},
): Promise<Observation> {
  const lease = reclaims ? scenario.leased() : {};
  const worker = await scenario.worker({ ...lease, ...settings });
  await tour(scenario, worker);
  if (reclaims) await reclaimTour(scenario, worker);
  const observation = judge(scenario, ...judges);
  demandNone(tourGaps(scenario));
  return observation;
}
