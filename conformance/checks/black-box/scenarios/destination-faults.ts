import { demand, LeftOut, NotRun } from '../../../harness/check';
import { READS_A_TABLE } from '../../../harness/sweep/statements';
import { impose } from '../../../harness/wire-faults';
import { runningMs } from '../../../support/running-time';
import { times } from '../../../support/times';
import { carrying, type Offer, type Verdict } from '../destination/gate';
import type { Rig } from '../rig/rig';
import { httpSink, outages, poisonPolicy, separateRequests, type BlackBoxCheck } from './check';
import { demandPacing } from '../rig/pacing';

const OUTAGE_MS = 3_000;
const MAX_PADDED_POISON = 100;

async function failOnce(rig: Rig, aggregate: string, verdict: Verdict): Promise<void> {
  const hold = await rig.commitAndHold(aggregate);
  hold.release(verdict);
  await rig.drain();
}

export const timedOutSend: BlackBoxCheck = {
  id: 'black-box/timed-out-send',
  level: 'required',
  seconds: 15,
  rule: 'An event arrives although the relay gave up waiting for the answer to its first send.',
  remedy: 'Treat a send that timed out as failed, and retry it.',
  needs: [separateRequests],
  async run(rig) {
    const { events, gate, scope, writers } = rig.parts;
    await rig.start();
    const event = events.create('a');
    const sends = gate.watch(carrying(event));
    const first = rig.hold((send) => send === sends[0]);
    // What sends again after a time-out must read its answer too.
    const stopRejecting = gate.add((send) => (send === sends[1] ? 'reject' : undefined));
    await writers.write([event]);
    await rig.awaitFault(first.fault);
    const patienceMs = Math.round(rig.recoveryMs / 2);
    await rig.watchFor('a time-out', patienceMs, () => sends.length > 1);
    const timedOut = sends.length > 1 || sends[0]?.abandoned === true;
    scope.faults.arm('circumstance', "the relay's time-out", {
      evidence: () => timedOut,
      leftOutSince: `the relay did not give up on a send in ${patienceMs} ms`,
    });
    stopRejecting();
    first.release('drop');
    return rig.conclude();
  },
};

export const shortOutage: BlackBoxCheck = {
  id: 'black-box/short-outage',
  level: 'hardening',
  rule: 'After the destination is cut off for three seconds, every event arrives with no manual replay.',
  remedy: 'Back off between attempts, and allow enough of them to outlast an outage.',
  async run(rig) {
    const { log, scope } = rig.parts;
    const { destination } = (await rig.start()).proxies;
    const { effect } = impose(scope, destination, 'cut', 'the cut of the destination');
    const severed = effect.connections;
    const ending = log.lasting('destination', 'is cut off');
    for (let index = 0; index < 5; index++) await rig.commit(`outage-${index % 3}`);
    const evidence = (): number => effect.connections - severed;
    // One that never tries to connect again shows that in what it fails to deliver.
    await rig.until(() => evidence() > 0);
    await rig.watchFor('the outage to use up attempts', OUTAGE_MS);
    destination.restore();
    ending('is back');
    return rig.conclude(`${evidence()} connections refused`);
  },
};

export const longOutage: BlackBoxCheck = {
  id: 'black-box/long-outage',
  level: 'hardening',
  seconds: 14,
  rule: 'After the destination has refused every send for the promised outage, every event arrives with no manual replay.',
  remedy:
    'Spend no attempt while a circuit breaker is open, and let backoff and attempts outlast promises.outageMs.',
  needs: [outages],
  async run(rig) {
    const { gate, log, scope, settings } = rig.parts;
    const { outageMs } = settings.promises;
    const relay = await rig.start();
    const fault = scope.faults.arm('fail-send', 'the refusal of every send');
    // A relay that a busy machine keeps waiting has fewer tries, so that time is made up for, and held against nobody.
    // It waits for a core about as long as for the database.
    let [endsAt, promisedEnd, waitedMs] = [Infinity, Infinity, 0];
    const refusedLate = new Set<string>();
    const isOver = (): boolean =>
      runningMs() > endsAt + (waitedMs > outageMs / 4 ? Math.min(2 * waitedMs, 3 * outageMs) : 0);
    // One event's tries are timed. A poll in vain shows that its backoff has covered the waits since its mark.
    let [timed, sinceTryMs, isMarked] = [undefined as string | undefined, 0, true];
    const stop = relay.proxies.database.intercept({
      waited: (ms) => (sinceTryMs += ms),
      after({ sql }, { rows, failed }): undefined {
        const isInVain = rows === 0 && !failed && READS_A_TABLE.test(sql);
        if (!isMarked) waitedMs += sinceTryMs;
        if (!isMarked || isInVain) sinceTryMs = 0;
        isMarked ||= rows > 0 || isInVain;
      },
    });
    gate.add(({ events }) => {
      if (!fault.struck) [endsAt, promisedEnd] = [runningMs() + outageMs, performance.now() + outageMs];
      if (events.includes((timed ??= events[0]) ?? ''))
        [waitedMs, sinceTryMs, isMarked] = [fault.struck ? waitedMs + sinceTryMs : 0, 0, false];
      if (isOver()) return undefined;
      if (performance.now() > promisedEnd) for (const id of events) refusedLate.add(id);
      return (fault.strike(), 'reject');
    });
    // Enough failures in a row to open a breaker, and then events that meet it open.
    for (let index = 0; index < 12; index++) await rig.commit(`outage-${index % 8}`);
    await rig.awaitFault(fault);
    for (let part = 0; !isOver(); part++) {
      await rig.watchFor('the outage to use up attempts', outageMs / 4, isOver);
      await rig.commit(`during-${part}`);
    }
    stop();
    if (!(await rig.settles()) && [...log.outstanding].every((id) => refusedLate.has(id))) {
      // With `TryAgain`, the aftermath would hold them against the relay.
      const doubt = 'events are missing after an outage that was longer than promised';
      scope.doubts.push(doubt);
      throw new NotRun(doubt);
    }
    await rig.judge();
    return rig.conclude(`${fault.strikes} sends refused`);
  },
};

export const hostileErrorText: BlackBoxCheck = {
  id: 'black-box/hostile-error-text',
  level: 'hardening',
  rule: 'An event is retried after a rejection whose text holds a NUL or a lone surrogate, or is a megabyte long.',
  remedy: 'Shorten and clean error text before storing it.',
  needs: [httpSink],
  async run(rig) {
    await rig.start();
    const bodies = ['before\0after', '{"error":"nul \\u0000, surrogate \\ud800"}', 'x'.repeat(1024 * 1024)];
    for (const body of bodies) await failOnce(rig, 'a', { status: 503, body: Buffer.from(body) });
    return rig.concludeAlive('the error text');
  },
};

export const timeZones: BlackBoxCheck = {
  id: 'black-box/time-zones',
  level: 'hardening',
  rule: 'A failed event is retried in time when the process and the database are in opposite time zones.',
  remedy: 'Use timestamptz, and take every time from one clock.',
  async run(rig) {
    const { database, gate, writers } = rig.parts;
    const [east, west] = ['Pacific/Kiritimati', 'Pacific/Pago_Pago'];
    const relay = await rig.start();
    for (const [databaseZone, processZone] of [
      [east, west],
      [west, east],
    ] as const) {
      await relay.stop(rig.recoveryMs);
      await writers.disconnect();
      await database.setDefault('timezone', databaseZone);
      relay.extraEnv = { TZ: processZone };
      relay.start();
      const sends = gate.watch(() => true);
      rig.parts.scope.annotate = (finding) => {
        const parties =
          sends.length > 0
            ? `the relay's process (${processZone}) and the database (${databaseZone}) disagree on when a retry is due`
            : `the append, whose database session is in ${databaseZone}, and the relay's process (${processZone}) disagree on when an event is due`;
        return finding.key === 'missing'
          ? { ...finding, observed: `${finding.observed}: ${parties}`, fix: undefined }
          : finding;
      };
      await failOnce(rig, processZone.toLowerCase().replace('/', '-'), 'reject');
    }
    return rig.conclude();
  },
};

/** Good events may wait for the round under way, and for the next one up to their turn. */
const POISON_ROUNDS = 3;

/** The deadline counts from the relay's last step to another poison event, so that it does not measure throughput. */
async function drainPast(rig: Rig, refusals: readonly Offer[], most: number): Promise<void> {
  const { outstanding } = rig.parts.log;
  const steps = (): number =>
    refusals.filter(({ events }, at) => events[0] !== refusals[at - 1]?.events[0]).length;
  while (outstanding.size > 0 && steps() < most) {
    const seen = steps();
    if (!(await rig.until(() => outstanding.size === 0 || steps() > seen))) await rig.judge();
  }
  // A busy machine stretches every attempt before the dead letter, so a relay that still makes them gets a second deadline.
  const attempts = refusals.length;
  if (!(await rig.until(() => outstanding.size === 0)) && refusals.length === attempts) await rig.judge();
  await rig.drain();
}

export const poison: BlackBoxCheck = {
  id: 'black-box/poison',
  level: 'hardening',
  seconds: 15,
  rule: 'A batch of messages that always fail holds back no more than is promised, and their retries are paced.',
  remedy: 'Give each failed event a time for its next attempt, and leave it out of batches until then.',
  needs: [poisonPolicy],
  async run(rig) {
    const { receiver, events, gate, log, scope, settings, writers } = rig.parts;
    const relay = await rig.start();
    const padded = receiver.refusesBySize;
    if (padded && settings.application)
      throw new LeftOut('this broker refuses only a large message, and the application makes its own');
    const fullBatch = padded
      ? Math.min(settings.relay.batchSize, MAX_PADDED_POISON)
      : settings.relay.batchSize;
    const first = events.create('poisoned', { role: 'poison', padded });
    const rest = times(log.terms.poison === 'blocks-all' ? 0 : fullBatch, (index) =>
      events.create(`poisoned-${index}`, { role: 'poison', padded }),
    );
    const attempts = gate.watch(carrying(first));
    const poisoned = new Set([first, ...rest].map(({ id }) => id));
    const refusals = gate.watch((send) => send.events.some((id) => poisoned.has(id)));
    const accept = await receiver.refuse(poisoned);
    const evidence = (): boolean => attempts.length > 0 && (accepted || log.deliveriesOf(first) === 0);
    let accepted = false;
    const fault = scope.faults.arm('fail-send', 'the refusal of poison', { evidence });
    const ending = log.lasting('destination', `refuses ${rest.length + 1} events for good`);
    const startedAt = performance.now();
    if (log.terms.poison === 'blocks-all') rig.cures.push(accept);
    await writers.write([first]);
    await rig.awaitFault(fault);
    await demandPacing(rig, first, 2 * rig.glanceMs);
    if (rest.length > 0) await writers.write(rest);
    await rig.commit('poisoned');
    await rig.commit('healthy');
    if (log.terms.poison !== 'blocks-all') await drainPast(rig, refusals, POISON_ROUNDS * fullBatch);
    else await rig.watchFor('an overtaking');
    const elapsedMs = Math.round(performance.now() - startedAt);
    const allowed = 10 + 2 * Math.ceil(elapsedMs / settings.relay.pollIntervalMs);
    demand(
      attempts.length <= allowed,
      `paced retries, at most ${allowed} in ${elapsedMs} ms`,
      `${attempts.length} sends of one event`,
      'wasteful',
    );
    accepted = fault.struck;
    // A batch that fails as a whole may repeat the good events in it.
    ending('has refused them', attempts.length);
    if (log.terms.poison === 'blocks-all') {
      // An operator mends the cause, and restarts a relay that may have stopped for good.
      await relay.dispose();
      await rig.cures.pop()?.();
      relay.start();
    }
    return rig.conclude(`the first poison event was sent ${attempts.length} times`);
  },
};
