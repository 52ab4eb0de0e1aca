import { unsafeUniformIntDistribution, xoroshiro128plus } from 'pure-rand';
import { SECOND_MICROS, type TestEvent } from './scenario/events';
import { wasStranded } from './scenario/transcript';
import type { RelayWorker } from './scenario/relay-worker';
import type { RelayCheck, Scenario } from './scenario/scenario';
import { judge, type Judge } from './judges/judge';
import * as outcomes from './judges/outcomes';
import * as reports from './judges/reports';
import * as sends from './judges/sends';
import { awaitLease, awaitRetries, drain, unfinished } from './scripts/drain';
import { awaitReports } from './scripts/tour';

const STEPS = 45;
const AGGREGATES = 5;

const RELAY_JUDGES: Judge[] = [
  sends.claimedBeforeSend,
  sends.withinBatch,
  sends.gateHolds,
  sends.notBeforeDue,
  sends.leaseRespected,
  sends.isFinal('PUBLISHED'),
  sends.isFinal('DEAD'),
  sends.onlyEventsTravel,
  ...outcomes.OUTCOME_TABLE,
  outcomes.attemptsAreCounted,
  reports.oneReportFor('FAILED'),
  reports.oneReportFor('DEAD'),
  reports.noUnearnedReport,
  reports.reportFieldsAreRight,
  reports.reportsCarryNothingElse,
];

/** From the first send of the pass on, every write fails. */
async function passWithFailingStore(worker: RelayWorker): Promise<void> {
  const { scenario } = worker;
  const faults = await scenario.writeFaults();
  let armed: Promise<unknown> | undefined;
  const group = 'store errors';
  scenario.broker.beforeEach = () =>
    (armed ??= faults.refuse({ moments: ['statement'] }, 'the refusal of every write', { group }));
  scenario.strandings += 1;
  await worker.tryPass();
  scenario.broker.beforeEach = undefined;
  await faults.lift();
}

async function walk(scenario: Scenario, workers: readonly [RelayWorker, RelayWorker]): Promise<void> {
  const generator = xoroshiro128plus(scenario.context.run.seed);
  const below = (bound: number): number => unsafeUniformIntDistribution(0, bound - 1, generator);
  const heads = new Map<number, TestEvent>();
  // Waiting out a real clock is slow, so the walk does less of it.
  let waits = scenario.clock.kind === 'real' ? 2 : STEPS;

  const newEvent = (): TestEvent => {
    const aggregate = below(AGGREGATES);
    const count = scenario.events.all.length;
    // Mostly in order, sometimes back-dated, and never tied.
    const second = 1_000 + (below(4) === 0 ? -count : count);
    const fails = [0, 0, 1, 1, 2, 3][below(6)];
    const options = { on: heads.get(aggregate), micros: second * SECOND_MICROS, fails };
    const event = scenario.events.next(`E${count + 1}`, options);
    heads.set(aggregate, event);
    return event;
  };

  for (let step = 0; step < STEPS; step += 1) {
    const worker = workers[below(2) === 0 ? 0 : 1];
    const action = step < 3 ? 0 : below(20);
    if (action < 4) {
      const events = Array.from({ length: 1 + below(2) }, newEvent);
      const end = step >= 3 && below(5) === 0 ? 'rollback' : 'commit';
      await worker.append(events, end);
    } else if (action < 15) await worker.pass();
    else if (action < 16) await passWithFailingStore(worker);
    else if (waits-- > 0) await (action < 19 ? awaitRetries(scenario) : awaitLease(worker));
  }
}

export const randomWalkCheck: RelayCheck = {
  id: 'relay/random-walk',
  level: 'required',
  rule: 'Every rule on claims, order, retries and reports holds through a seeded mix of appends, rollbacks, failures and store errors.',
  remedy: 'Follow the timeline to the first mismatch. The same seed repeats the walk.',
  async run(scenario) {
    scenario.scope.root.rerunWith = ['--seed', String(scenario.context.run.seed)];
    const workers = await scenario.pair({ ...scenario.leased(), batchSize: 3 });
    await scenario.writeFaults();
    await walk(scenario, workers);
    await drain(workers);
    await awaitReports(scenario);
    const observation = judge(scenario, ...RELAY_JUDGES);
    const rows = await scenario.rows();
    const diedUnsent = (event: TestEvent): boolean =>
      rows.status(event) === 'DEAD' &&
      scenario.sendsOf(event).length === 0 &&
      !wasStranded(scenario.transcript, event);
    const stuck = [...unfinished(scenario, rows), ...scenario.events.all.filter(diedUnsent)];
    const [first] = stuck;
    if (!first) return observation;
    const expected = `${first.label} to be sent, and end PUBLISHED or DEAD`;
    return scenario.giveUpOn(stuck, expected, rows.describe(first));
  },
};
