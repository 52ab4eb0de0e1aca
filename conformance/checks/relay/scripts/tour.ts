import type { Observation } from '../../../harness/check';
import { judge, type Judge } from '../judges/judge';
import type { RelayWorker } from '../scenario/relay-worker';
import type { Scenario } from '../scenario/scenario';
import { ERROR_TEXTS } from '../scenario/scripted-broker';
import type { Settings } from '../scenario/settings';
import { failures } from '../scenario/transcript';
import { drain } from './drain';
import { strandNew } from './interruptions';
import { runDry, send, soon } from './passes';

/**
 * Takes events along every path, since a careless fork is often wrong on only one: delivered at
 * once, on a retry, on the last attempt, and never.
 */
export async function tour(worker: RelayWorker): Promise<void> {
  const { scenario } = worker;
  const { events } = scenario;
  const doomed = events.next('doomed', { fails: Infinity });
  const smooth = events.next('smooth');
  const retried = events.next('retried', { fails: 1 });
  const lastChance = events.next('last-chance', { fails: worker.settings.maxAttempts - 1 });
  const follower = events.next('follower', { on: retried, fails: 1 });
  await worker.append([doomed, smooth, retried, lastChance, follower]);
  await drain(worker);
  await runDry(worker);
  await awaitReports(scenario);
}

/** Adds rows that `successor` reclaims, and then delivers, retries, and gives up on. */
export async function reclaimTour(worker: RelayWorker, successor = worker): Promise<void> {
  const { scenario } = worker;
  await strandNew(worker, 'reclaimed', { fails: 1 });
  await strandNew(worker, 'reclaimed-then-failed', { fails: 2 });
  await drain(successor);
  for (const each of new Set([worker, successor])) await each.restart({ maxAttempts: 1 });
  await strandNew(worker, 'reclaimed-then-dead', { fails: 2 });
  await drain(successor);
  await awaitReports(scenario);
}

/** Takes one event for each kind of error through all its attempts. */
export async function failInEveryWay(worker: RelayWorker): Promise<void> {
  const { scenario } = worker;
  const events = ERROR_TEXTS.map((error) =>
    scenario.events.next(`"${error}"`, { eventType: 'OrderPlaced', fails: Infinity, error }),
  );
  await worker.append(events);
  await send(worker, events);
  await drain(worker);
}

/** A relay may forward a report just after its pass has returned. */
export async function awaitReports(scenario: Scenario): Promise<void> {
  const { transcript } = scenario;
  const owed = failures(transcript, 'forward');
  await soon(scenario, () => transcript.reports.length >= owed.length);
}

/** A judge that finds nothing proves nothing unless the relay went down every path. */
export const tookEveryPath: Judge = ({ passes }) =>
  ['PUBLISHED', 'FAILED', 'DEAD']
    .filter((status) => !passes.some(({ after }) => after.all.some((row) => row.status === status)))
    .map((status) => ({
      expected: `a row to become ${status}, so that this rule can be judged on that path`,
      observed: `none did in ${passes.length} passes`,
    }));

/** A check that takes the tour and gives its transcript to the judges. */
export async function judgeTour(
  scenario: Scenario,
  judges: Judge[],
  { reclaims = false, ...settings }: Partial<Settings> & { reclaims?: boolean } = {},
): Promise<Observation> {
  const lease = reclaims ? scenario.leased() : {};
  const worker = await scenario.worker({ ...lease, ...settings });
  await tour(worker);
  if (reclaims) await reclaimTour(worker);
  return judge(scenario, ...judges, tookEveryPath);
}
