import type { Recoverable } from '../../../harness/aftermath';
import { demand, NotRun } from '../../../harness/check';
import { eventually, resolvesWithin } from '../../../support/waiting';
import { andThrew, failedWith, type RelayWorker } from '../scenario/relay-worker';
import { WIND_DOWN_MS, type Scenario } from '../scenario/scenario';
import { BROKER_ID, usingBroker } from '../scenario/settings';
import { awaitLease, persevere, unfinished } from './drain';
import { passUntil } from './passes';

/** The workers that can be asked for a pass which sends. */
async function crewOf({ workers }: Scenario): Promise<RelayWorker[]> {
  const crew: RelayWorker[] = [];
  for (const worker of workers) {
    const { started, killed, settings, idle } = worker;
    if (!started || killed || settings.scheduler || !settings.selectedBroker.trim()) continue;
    // A crash that the check caused shows by this reply, and is reported when the scenario closes.
    if (await resolvesWithin(WIND_DOWN_MS, idle))
      await worker.logLines().then(() => crew.push(worker), String);
  }
  return crew;
}

/** An open row shows that its event is kept, unless that is overdue. Every other one is pursued. */
async function pursue(scenario: Scenario): Promise<void> {
  const { log } = scenario.scope;
  const { all } = scenario.events;
  const rows = await scenario.rows();
  for (const event of all) if (rows.isOpen(event) && !scenario.overdue.has(event)) log.kept(event.eventId);
  const done = (): boolean => log.outstanding.size === 0;
  if (done()) return;
  scenario.outlastsLease = false;
  const crew = await crewOf(scenario);
  const last = scenario.workers.at(-1);
  // The check itself has waited for the first scheduler.
  if (last?.settings.scheduler && last !== scenario.workers[0]) await eventually(done, scenario.patienceMs);
  const hadItsTurn =
    crew.length === 0 ||
    (await persevere(crew, all, done).then(
      () => true,
      (error: unknown) => {
        // A real clock cannot be moved to a time that is far off.
        if (error instanceof NotRun) return false;
        throw error;
      },
    ));
  const after = await scenario.rows();
  const due = new Set(hadItsTurn && !scenario.outpaced ? unfinished(scenario, after) : []);
  for (const event of all) if (after.isOpen(event) && !due.has(event)) log.kept(event.eventId);
}

/** With the clock where it is, so that neither a retry delay nor a lease can be what brings the event. */
async function probe(worker: RelayWorker): Promise<void> {
  const { scenario } = worker;
  await worker.tryPass();
  let event = scenario.events.next('aftermath');
  const refusal = await worker.tryAppend([event]);
  if (refusal !== undefined) {
    // A fault may also have taken a connection that the driver, and not the relay, keeps for appends.
    demand(scenario.connectionFaults > 0, 'append to work after every fault had healed', failedWith(refusal));
    event = scenario.events.next('aftermath');
    await (await scenario.worker(worker.settings)).append([event]);
  }
  const sent = await passUntil(worker, () => scenario.sendsOf(event).length > 0, 'may throw');
  const { after, error } = await worker.tryPass();
  if (sent) return;
  const expected = `${event.label}, committed after every fault had healed, to be sent promptly by ${worker.lane}`;
  const observed = `no send in repeated passes (${after.status(event)})${andThrew(error)}`;
  scenario.giveUpOn([event], expected, observed);
}

export function recoveryOf(scenario: Scenario): Recoverable {
  const { log } = scenario.scope;
  return {
    async heal() {
      scenario.broker.heal();
      await scenario.database.liftWriteFaults();
    },
    async drain() {
      if (log.outstanding.size > 0) await pursue(scenario);
      // A driver is given passes, not time.
      return 0;
    },
    async restart() {
      const { workers } = scenario;
      for (const worker of workers) if (!worker.driver.fault) await worker.abandon();
      log.fault('suite', 'restarts the relay');
      const worker = await scenario.worker({ ...workers.at(-1)?.settings, ...usingBroker(BROKER_ID) });
      // What comes only after a timeout is late, and not lost.
      if (scenario.clock.kind === 'injected') await awaitLease(worker);
    },
    async probe() {
      for (const worker of scenario.leavesBacklog ? [] : await crewOf(scenario)) {
        worker.minded = true;
        await probe(worker).catch(async (error: unknown) => {
          if (worker.driver.fault) await worker.abandon();
          throw error;
        });
      }
    },
  };
}
