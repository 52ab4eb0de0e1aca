import { demand } from '../../harness/check';
import type { WriteFaults } from '../../harness/database/write-faults';
import { MOST_ATTEMPTS } from '../../harness/scope';
import { deferred, eventually } from '../../support/waiting';
import type { RelayWorker } from './scenario/relay-worker';
import type { RelayCheck, Scenario } from './scenario/scenario';
import { accept, type Answer } from './scenario/scripted-broker';
import { awaitLease, awaitRetries, deliver } from './scripts/drain';
import { strandNew } from './scripts/interruptions';
import { send } from './scripts/passes';

const ROWS = 3;

const MOST_STEPS = 12;
const STEP_MS = 2_000;

/**
 * Stops every write before it takes a lock and again before it commits, and lets the workers past
 * each stop together. So all have read the rows before any has changed them.
 */
async function passInLockStep(scenario: Scenario, faults: WriteFaults): Promise<void> {
  const { workers } = scenario;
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
  const isSending = (lane: string): boolean =>
    scenario.transcript.sends.some((sent) => sent.lane === lane && sent.result === 'open');
  const resting = (): number => workers.filter(({ lane }) => finished.has(lane) || isSending(lane)).length;
  for (let step = 0; step < MOST_STEPS && resting() < workers.length; step += 1) {
    const met = await eventually(
      async () => resting() + (await scenario.database.waitingConnections()) >= workers.length,
      STEP_MS * attempt,
    );
    // A worker that misses the barrier in every attempt is not slow: it waits for its turn outside the database.
    if (!met && attempt < MOST_ATTEMPTS) doubts.push('a worker did not come to the barrier');
    await faults.step();
  }
  await faults.lift();
  await eventually(() => resting() === workers.length, STEP_MS * attempt);
  gate.resolve(accept);
  await passes;
}

function race(
  kind: string,
  prepare: (worker: RelayWorker, scenario: Scenario) => Promise<unknown>,
): RelayCheck {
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
      await scenario.pair(settings);
      const faults = await scenario.writeFaults();
      await prepare(first, scenario);
      const events = scenario.events.all;

      const earlier = scenario.transcript.sends.length;
      const before = await scenario.rows();
      await passInLockStep(scenario, faults);
      const racing = scenario.transcript.sends.slice(earlier);
      for (const event of events) {
        const lanes = racing.filter((sent) => sent.event === event).map(({ lane }) => lane);
        const expected = `one send of ${before.status(event)} row ${event.label}`;
        demand(lanes.length <= 1, expected, `${lanes.length} sends, by ${lanes.join(', ')}`, 'duplicated');
      }
      await deliver(scenario.workers, events);
      return { summary: `3 workers raced for ${events.length} rows` };
    },
  };
}

export const raceChecks: RelayCheck[] = [
  race('pending', (worker) => worker.commitSeveral('E', ROWS)),
  race('failed', async (worker, scenario) => {
    await send(worker, await worker.commitSeveral('E', ROWS, { fails: Infinity }));
    await awaitRetries(scenario);
  }),
  race('expired', async (worker, scenario) => {
    for (let count = 1; count <= ROWS; count += 1) await strandNew(worker, `E${count}`, { fails: Infinity });
    await awaitRetries(scenario);
    await awaitLease(worker);
  }),
];
