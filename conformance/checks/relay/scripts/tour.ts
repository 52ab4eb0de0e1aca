import { demandNone, type Observation } from '../../../runner/check';
import type { Finding } from '../../../../reports/model';
import { failures, type Settings } from '../harness/history';
import type { RelayWorker } from '../harness/relay-worker';
import type { Scenario } from '../harness/scenario';
import { judge, type Judge } from '../judges/judge';
import { drain } from './drain';
import { allowTimeFor, strand } from './interruptions';
import { runDry } from './passes';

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
  broker.fail(lastChance, worker.settings.maxAttempts - 1);
  await worker.append([doomed, smooth, retried, lastChance, follower]);
  await drain(scenario, worker);
  await runDry(scenario, worker);
  if (worker.settings.reporter === 'forward') {
    await allowTimeFor(
      () =>
        scenario.history.reports.length >=
        failures(scenario.history).filter(({ send }) => send.lane === worker.lane).length,
    );
  }
}

/** Adds a row that is reclaimed and delivered, and one that is reclaimed and then fails. */
export async function reclaimTour(
  scenario: Scenario,
  worker: RelayWorker,
  successor = worker,
): Promise<void> {
  for (const failedSends of [1, 2]) {
    const event = scenario.events.next(failedSends === 1 ? 'reclaimed' : 'reclaimed-then-failed');
    scenario.broker.fail(event, failedSends);
    await worker.append([event]);
    await strand(scenario, worker, event);
  }
  await drain(scenario, successor);
}

/** A judge that finds nothing proves nothing unless the relay went down every path. */
export function tourGaps({ history }: Scenario): Finding[] {
  const reached = new Set<string>(history.passes.flatMap((pass) => pass.after.all.map((row) => row.status)));
  return ['PUBLISHED', 'FAILED', 'DEAD']
    .filter((status) => !reached.has(status))
    .map((status) => ({
      expected: `a row to become ${status}, so that this rule can be judged on that path`,
      observed: `none did in ${history.passes.length} passes`,
    }));
}

/** A check that takes the tour and gives its history to the judges. */
export async function judgeTour(
  scenario: Scenario,
  judges: Judge[],
  { reclaims = false, ...settings }: Partial<Settings> & { reclaims?: boolean } = {},
): Promise<Observation> {
  const lease = reclaims ? { inFlightTimeoutMs: scenario.clock.durations.leaseMs } : {};
  const worker = await scenario.worker({ ...lease, ...settings });
  await tour(scenario, worker);
  if (reclaims) await reclaimTour(scenario, worker);
  const observation = judge(scenario, ...judges);
  demandNone(tourGaps(scenario));
  return observation;
}
