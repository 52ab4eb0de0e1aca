import { demand } from '../../../harness/check';
import { carrying, type Verdict } from '../destination/gate';
import type { Rig } from '../rig/rig';
import { httpSink, poisonPolicy, separateRequests, times, type Scenario } from './scenario';

const OUTAGE_MS = 3_000;
const MAX_PADDED_POISON = 100;
/** Beside the usual 503, one of each class. Neither says that the message itself is at fault. */
const PASSING_STATUSES = [429, 500];

async function failOnce(rig: Rig, aggregate: string, verdict: Verdict): Promise<void> {
  const hold = await rig.commitAndHold(aggregate);
  hold.release(verdict);
  await rig.drain();
}

export const failedSend: Scenario = {
  id: 'black-box/failed-send',
  level: 'required',
  rule: 'An event arrives although its first send was rejected, cut off, or never acknowledged.',
  remedy:
    'Count a send as done only when it is acknowledged. Retry after an error, a 429 or 500 included, and after a broken connection.',
  async run(rig) {
    await rig.start();
    for (const verdict of ['reject', 'drop', 'lose-ack'] as const) await failOnce(rig, verdict, verdict);
    await rig.commit('lose-ack');
    if (rig.parts.settings.destination.kind === 'http')
      for (const status of PASSING_STATUSES) await failOnce(rig, `status-${status}`, { status });
    return rig.conclude();
  },
};

export const timedOutSend: Scenario = {
  id: 'black-box/timed-out-send',
  level: 'required',
  rule: 'An event arrives although the relay gave up waiting for the answer to its first send.',
  remedy: 'Treat a send that timed out as failed, and retry it.',
  needs: [separateRequests],
  async run(rig) {
    const { events, gate, recorder, writers } = rig.parts;
    await rig.start();
    const event = events.create('a');
    const sends = gate.watch(carrying(event));
    const first = gate.hold((send) => send === sends[0]);
    await writers.write([event]);
    await rig.awaitSend(first.sends);
    recorder.fault('destination', 'leaves a send unanswered');
    const patienceMs = Math.round(rig.recoveryMs / 2);
    const resent = await rig.until(() => sends.length > 1, patienceMs);
    first.release('drop');
    return rig.conclude(
      resent ? 'the relay sent it again unasked' : `no time-out showed in ${patienceMs} ms`,
    );
  },
};

export const shortOutage: Scenario = {
  id: 'black-box/short-outage',
  level: 'hardening',
  rule: 'After the destination is cut off for three seconds, every event arrives with no manual replay.',
  remedy: 'Back off between attempts, and allow enough of them to outlast an outage.',
  async run(rig) {
    const { recorder } = rig.parts;
    const { destination } = (await rig.start()).proxies;
    const cut = destination.cut();
    const severed = cut.connections;
    recorder.fault('destination', 'is cut off');
    for (let index = 0; index < 5; index++) await rig.commit(`outage-${index % 3}`);
    await rig.awaitFault('the relay never tried to connect', () => cut.connections > severed);
    await rig.watchFor(OUTAGE_MS);
    destination.restore();
    recorder.fault('destination', 'is back');
    return rig.conclude(`${cut.connections - severed} connections refused`);
  },
};

export const hostileErrorText: Scenario = {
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

export const timeZones: Scenario = {
  id: 'black-box/time-zones',
  level: 'hardening',
  rule: 'A failed event is retried in time when the process and the database are in opposite time zones.',
  remedy: 'Use timestamptz, and take every time from one clock.',
  async run(rig) {
    const { database, writers } = rig.parts;
    const [east, west] = ['Pacific/Kiritimati', 'Pacific/Pago_Pago'];
    const relay = await rig.start();
    for (const [databaseZone, processZone] of [
      [east, west],
      [west, east],
    ] as const) {
      await relay.stop(rig.recoveryMs);
      await writers.disconnect();
      await database.setTimeZone(databaseZone);
      relay.extraEnv = { TZ: processZone };
      relay.start();
      await failOnce(rig, processZone.toLowerCase().replace('/', '-'), 'reject');
    }
    return rig.conclude();
  },
};

export const poison: Scenario = {
  id: 'black-box/poison',
  level: 'hardening',
  rule: 'A batch of messages that always fail holds back no more than is promised, and their retries are paced.',
  remedy: 'Give each failed event a time for its next attempt, and leave it out of batches until then.',
  needs: [poisonPolicy],
  async run(rig) {
    const { destination, events, gate, recorder, settings, terms, writers } = rig.parts;
    const relay = await rig.start();
    const padded = settings.destination.kind === 'kafka';
    const fullBatch = padded
      ? Math.min(settings.relay.batchSize, MAX_PADDED_POISON)
      : settings.relay.batchSize;
    const first = events.create('poisoned', { role: 'poison', padded });
    const rest = times(terms.poison === 'blocks-all' ? 0 : fullBatch - 1, (index) =>
      events.create(`poisoned-${index}`, { role: 'poison', padded }),
    );
    const attempts = gate.watch(carrying(first));
    const accept = await destination.refuse(new Set([first, ...rest].map(({ id }) => id)));
    recorder.fault('destination', `refuses ${rest.length + 1} events for good`);
    const startedAt = performance.now();
    await writers.write([first, ...rest]);
    await rig.awaitSend(attempts);
    await rig.commit('poisoned');
    await rig.commit('healthy');
    if (terms.poison !== 'blocks-all') await rig.drain();
    await rig.watchFor(2 * rig.glanceMs);
    const elapsedMs = Math.round(performance.now() - startedAt);
    const allowed = 10 + 2 * Math.ceil(elapsedMs / settings.relay.pollIntervalMs);
    demand(
      attempts.length <= allowed,
      `paced retries, at most ${allowed} in ${elapsedMs} ms`,
      `${attempts.length} sends of one event`,
    );
    if (terms.poison === 'blocks-all') {
      // An operator mends the cause, and restarts a relay that may have stopped for good.
      await relay.kill();
      await accept();
      relay.start();
    }
    return rig.conclude(`the first poison event was sent ${attempts.length} times`);
  },
};
