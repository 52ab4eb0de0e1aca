import type { WriteFaults } from '../../harness/database/write-faults';
import { demand } from '../../harness/check';
import { deferred, eventually } from '../../support/waiting';
import { accept, type Answer } from './scenario/scripted-broker';
import type { TestEvent } from './scenario/events';
import type { RelayWorker } from './scenario/relay-worker';
import type { RelayCheck, Scenario } from './scenario/scenario';
import { awaitLease, awaitRetries, deliver } from './scripts/drain';
import { strand } from './scripts/interruptions';
import { send } from './scripts/passes';

type Preparation = (scenario: Scenario, worker: RelayWorker, events: readonly TestEvent[]) => Promise<void>;

const MOST_STEPS = 12;
const STEP_MS = 2_000;

/**
 * Stops every write before it takes a lock and again before it commits, and lets the workers past
 * each stop together. So all have read the rows before any has changed them.
 */
async function passInLockStep(
  scenario: Scenario,
  workers: readonly RelayWorker[],
  faults: WriteFaults,
): Promise<void> {
  const { attempt, doubts } = scenario.scope;
  const gate = deferred<Answer>();
  for (const event of scenario.events.all)
    scenario.broker.answer(event, scenario.broker.holdUntil(gate.promise));
  await faults.stall({ moments: ['before', 'commit'] }, 'writes that wait for each other', {
    hint: 'No write met the barrier.',
  });

  const finished = new Set<string>();
  // A lost race may surface as a serialization error, which is no duplicate.
  const passes = Promise.allSettled(
    workers.map((worker) => worker.tryPass().finally(() => finished.add(worker.lane))),
  );
  const resting = (): number =>
    workers.filter(
      ({ lane }) =>
        finished.has(lane) ||
        scenario.transcript.sends.some((sent) => sent.lane === lane && sent.result === 'open'),
    ).length;
  for (let step = 0; step < MOST_STEPS && resting() < workers.length; step += 1) {
    const met = await eventually(
      async () => resting() + (await scenario.database.waitingConnections()) >= workers.length,
      STEP_MS * attempt,
    );
    // A worker that misses the barrier in every attempt is not slow: it waits for its turn outside the database.
    if (!met && attempt < 3) doubts.push('a worker did not come to the barrier');
    await faults.step();
  }
  await faults.lift();
  await eventually(() => resting() === workers.length, STEP_MS * attempt);
  gate.resolve(accept);
  await passes;
}

function race(kind: string, prepare: Preparation): RelayCheck {
  return {
    id: `relay/race-for-${kind}-rows`,
    level: 'required',
    rule: `When three workers race for ${kind} rows, each row is sent once.`,
    remedy:
      'Lock rows as you select them (FOR UPDATE SKIP LOCKED), or repeat the due condition in the UPDATE and send only what it returns.',
    async run(scenario) {
      const lease = kind === 'expired' ? scenario.leased() : {};
      const settings = { ...lease, batchSize: 4, maxAttempts: 20 };
      const first = await scenario.worker(settings);
      const workers = [first, await scenario.worker(settings), await scenario.worker(settings)];
      const faults = await scenario.writeFaults();
      const events = scenario.events.several('E', 3);
      await prepare(scenario, first, events);

      const earlier = scenario.transcript.sends.length;
      const before = await scenario.rows();
      await passInLockStep(scenario, workers, faults);
      const racing = scenario.transcript.sends.slice(earlier);
      for (const event of events) {
        const lanes = racing.filter((sent) => sent.event === event).map(({ lane }) => lane);
        demand(
          lanes.length <= 1,
          `one send of ${before.status(event)} row ${event.label}`,
          `${lanes.length} sends, by ${lanes.join(', ')}`,
          'duplicated',
        );
      }
      await deliver(scenario, workers, events);
      return { summary: `3 workers raced for ${events.length} rows` };
    },
  };
}

export const raceChecks: RelayCheck[] = [
  race('pending', (_scenario, worker, events) => worker.append(events)),
  race('failed', async (scenario, worker, events) => {
    for (const event of events) scenario.broker.fail(event);
    await worker.append(events);
    await send(scenario, worker, events);
    await awaitRetries(scenario);
  }),
  race('expired', async (scenario, worker, events) => {
    for (const event of events) {
      scenario.broker.fail(event);
      await worker.append([event]);
      await strand(scenario, worker, event);
    }
    await awaitRetries(scenario);
    await awaitLease(scenario, worker);
  }),
];
