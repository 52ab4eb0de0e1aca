import { setTimeout as sleep } from 'node:timers/promises';
import { demand, NotRun } from '../../../harness/check';
import { SUBJECT_TABLES } from '../../../harness/database/write-faults';

import { times } from '../../../support/times';
import type { TestEvent } from '../rig/event-source';
import { ReadMeter } from '../rig/read-meter';
import type { Rig } from '../rig/rig';
import { relayApart, type BlackBoxCheck } from './check';
import { runningMs } from '../../../support/running-time';

/** Well within the shortest lease that the manual allows. */
const SLOW_SEND_MS = 300;
const IDLE_LIMIT_MS = 1_500;
const LARGE = { most: 20_000, least: 1_000, drainMs: 30_000, transaction: 200 };

const clamp = (value: number, least: number, most: number): number =>
  Math.round(Math.min(most, Math.max(least, value)));

/** Returns a function that makes the destination quick again. */
function slowDown({ parts: { gate, scope } }: Rig): () => void {
  const fault = scope.faults.arm('hold-send', `the delay of every send by ${SLOW_SEND_MS} ms`);
  return gate.add(() => (fault.strike(), sleep(SLOW_SEND_MS, 'accept' as const)), { harmless: true });
}

async function commitMany({ parts: { events, log, writers } }: Rig, count: number): Promise<TestEvent[]> {
  const name = `backlog-${log.entries.length}`;
  const all = times(count, (index) => events.create(`${name}-${index}`, { content: String(index) }));
  for (let start = 0; start < count; start += LARGE.transaction)
    await writers.write(all.slice(start, start + LARGE.transaction));
  return all;
}

export const slowBacklog: BlackBoxCheck = {
  id: 'black-box/slow-backlog',
  level: 'hardening',
  seconds: 8,
  rule: 'With no fault, a backlog that outlasts the lease at a slow destination has no duplicate.',
  remedy:
    "Claim no more than can be sent within the lease, or renew the claims that wait in memory, and a leader's lock.",
  async run(rig) {
    const { pace, log, settings } = rig.parts;
    await rig.start();
    const durationMs = 1.5 * (await pace.lease(rig)) + 2 * rig.glanceMs;
    await rig.scaleTo(2);
    // Or the newcomer's start would account for duplicates.
    await rig.commit('settling');
    await rig.drain();
    const depth = clamp(3 * settings.relay.batchSize, 60, 300);
    const speedUp = slowDown(rig);
    // Before the window opens, which a slow append would otherwise use up.
    const backlog = await commitMany(rig, depth);
    await rig.watchFor('claims to run out in a queue', durationMs, async () => {
      // The queue is kept deep, however many sends the relay makes at once.
      if (log.outstanding.size < depth / 2 && backlog.length < 10 * depth)
        backlog.push(...(await commitMany(rig, depth)));
      return false;
    });
    speedUp();
    await rig.drain();
    return rig.conclude();
  },
};

export const serverTimeLimits: BlackBoxCheck = {
  id: 'black-box/server-time-limits',
  level: 'hardening',
  seconds: 8,
  rule: 'Under a limit on idle transactions, a backlog drains to a steadily slow destination, with bounded duplicates.',
  remedy:
    'Commit the claim before sending, or record each send as it ends. Do not send a batch inside one transaction.',
  async run(rig) {
    const { database, log } = rig.parts;
    await database.setDefault('idle_in_transaction_session_timeout', String(IDLE_LIMIT_MS));
    await rig.start();
    slowDown(rig);
    const ending = log.lasting('database', `ends transactions that idle for ${IDLE_LIMIT_MS} ms`);
    const backlog = await commitMany(rig, 12);
    const isRepeating = (): boolean => backlog.some((event) => log.deliveriesOf(event) > 2);
    await rig.drain(isRepeating);
    // Only a batch whose marks have committed stays delivered. Each repeat starts the watch anew.
    const deliveries = (): number => backlog.reduce((sum, event) => sum + log.deliveriesOf(event), 0);
    for (let seen = 0; seen < deliveries() && !isRepeating();) {
      seen = deliveries();
      await rig.watchFor('the batch to come again', 3 * IDLE_LIMIT_MS, () => deliveries() > seen);
    }
    demand(
      !isRepeating(),
      `a backlog to drain at ${SLOW_SEND_MS} ms a send, where a transaction may idle for ${IDLE_LIMIT_MS} ms`,
      'one batch was sent 3 times',
      'duplicated',
    );
    ending('has ended idle transactions');
    return rig.conclude();
  },
};

/** The planner goes on believing what it sees now, as it does between two runs of autovacuum. */
async function freezeStatistics({ parts: { database } }: Rig): Promise<void> {
  for (const { name } of (await database.query<{ name: string }>(SUBJECT_TABLES)).rows)
    await database.query(`ALTER TABLE ${name} SET (autovacuum_enabled = false); ANALYZE ${name}`);
}

/** Drains a small backlog, and tells how many events this relay would drain in the time allowed. */
async function sampleBacklog(rig: Rig): Promise<number> {
  const sample = clamp(5 * rig.parts.settings.relay.batchSize, 200, LARGE.least);
  await commitMany(rig, sample);
  const startedAt = runningMs();
  await rig.drain();
  return (sample * LARGE.drainMs) / (runningMs() - startedAt);
}

export const largeBacklog: BlackBoxCheck = {
  id: 'black-box/large-backlog',
  level: 'hardening',
  seconds: 45,
  rule: 'A large backlog arrives whole, in batches that keep their size, and is never all in memory.',
  remedy: 'Limit each read in a materialized query, and read no further ahead than the sends have come.',
  needs: [relayApart],
  async run(rig) {
    const { log, settings } = rig.parts;
    const { batchSize, startTimeoutMs } = settings.relay;
    const relay = await rig.start();
    const reads = new ReadMeter(rig, relay);
    const demandSteadyBatches = (): void =>
      demand(
        !settings.declaresBatchSize || reads.batch.rows <= 2 * batchSize,
        `batches of at most relay.batchSize, ${batchSize}`,
        `one of ${reads.batch.rows} events, read by "${reads.batch.sql}"`,
        'wasteful',
      );

    // A planner that expects no unsent row may run a limited subquery once for each that there is.
    await freezeStatistics(rig);
    const drainable = await sampleBacklog(rig);
    demandSteadyBatches();
    if (settings.backlogEvents === undefined && drainable < LARGE.least / 20) {
      const rate = Math.round((drainable * 1000) / LARGE.drainMs);
      throw new NotRun(
        `The relay drains only ${rate} events a second. Set blackBox.backlogEvents to try all the same.`,
      );
    }

    const size =
      settings.backlogEvents ??
      clamp(drainable, LARGE.least, settings.application ? LARGE.least : LARGE.most);
    await relay.stop(rig.recoveryMs);
    await commitMany(rig, 50);
    await freezeStatistics(rig);
    await commitMany(rig, size - 50);
    const limit = Math.max(size / 2, 10 * batchSize);
    relay.start();
    await rig.until(() => log.outstanding.size < size, startTimeoutMs);
    await rig.drain(() => reads.held.rows > limit);
    demand(
      reads.held.rows <= limit,
      `memory not to follow a backlog of ${size} events`,
      `${reads.held.rows} rows were read and not yet delivered, the last by "${reads.held.sql}"`,
      'wasteful',
    );
    demandSteadyBatches();
    const batches = reads.batch.rows
      ? `read in batches of at most ${reads.batch.rows}`
      : 'whose reads could not be measured';
    return rig.concludeAlive('a backlog', `a backlog of ${size}, ${batches}`);
  },
};
