import type { PostgresProxy } from '../../../faults/postgres/postgres-proxy';
import { demand, Mismatch, SetupError } from '../../../harness/check';
import { markersIn } from '../../../harness/payloads';
import { excerpt } from '../../../support/excerpt';
import { AppendFailed } from '../writers/writers';
import type { TestEvent } from './event-source';
import type { RelayInstance } from './relay-instance';
import type { Rig } from './rig';
import { runningMs } from '../../../support/running-time';
import { learn, progressOf } from '../application/quiet-requests';

const PROBE_INTERVAL_MS = 500;
const SIGNS_OF_LIFE = 3;
const LEAST_PATIENCE_MS = 10_000;

/** The relay, or the way to append, did not work even with no fault in force. */
export class DidNotStart extends SetupError {}

/** The relay is plainly up and at work, and nothing comes of it. */
export class NeverDelivers extends Mismatch {}

/** Tells what the relay has been doing for at least `ms`: polling, listening or streaming. A slow start does none. */
function watchWork(proxy: PostgresProxy, ms: number) {
  const firstSeen = new Map<string, { at: number; count: number }>();
  let polling: string | undefined;
  let [waitingSince, hasRead] = [Infinity, false];
  const stop = proxy.intercept({
    before({ sql }) {
      const now = runningMs();
      const seen = firstSeen.get(sql) ?? { at: now, count: 0 };
      firstSeen.set(sql, seen);
      if (++seen.count >= 10 && now - seen.at > ms && /\bfrom\b|\bupdate\b/i.test(sql)) polling = sql;
      if (/^\s*(listen|start_replication)\b/i.test(sql)) waitingSince = Math.min(waitingSince, now);
      return undefined;
    },
    after: (_, { bytes }): undefined => void (hasRead ||= markersIn(bytes.toString('latin1')).length > 0),
  });
  const work = (): string | undefined => {
    if (polling) return `kept running "${excerpt(polling.replace(/\s+/g, ' ').trim())}"`;
    return runningMs() - waitingSince > 2 * ms ? 'listened to the database' : undefined;
  };
  return { work, stop, hasRead: () => hasRead };
}

/**
 * Appends probes until one arrives. They are not owed, because a relay that reads the log sees
 * nothing from before its slot was made. Tells how long that took.
 */
export async function awaitDelivery(rig: Rig, instance: RelayInstance): Promise<number> {
  const { intake, pace, log, requests, settings } = rig.parts;
  const { startTimeoutMs } = settings.relay;
  const failure = (problem: string): DidNotStart =>
    new DidNotStart(
      `${settings.name} did not start: ${problem}. Its log ends:\n${instance.output.text || '(no output)'}`,
    );
  const probes: TestEvent[] = [];
  const arrived = (): boolean => probes.some((probe) => log.deliveriesOf(probe) > 0);
  const startedAt = runningMs();
  const crashes = instance.crashes.length;
  const crashed = (): boolean => instance.crashes.length > crashes && !instance.supervised;
  const activity = watchWork(instance.proxies.database, Math.max(rig.recoveryMs, LEAST_PATIENCE_MS));
  const fallback = (): string =>
    log.entries.some((entry) => entry.type === 'refusal' && (entry.from ?? 0) < 0)
      ? ", although the writer's own send of each was rejected"
      : '';
  for (;;) {
    if (intake.unreadable && !intake.hasRead)
      throw new DidNotStart(
        `The suite cannot read the messages of ${settings.name}: ${intake.unreadable}. ` +
          'Give blackBox.destination.decode a function that turns a message into text.',
      );
    if (arrived()) break;
    if (intake.isStranger(instance.number) && (crashed() || runningMs() - startedAt > LEAST_PATIENCE_MS))
      throw new DidNotStart(
        `${settings.name} sends messages without having connected to the check's database, so it reads another. ` +
          'None was acknowledged or kept, and neither was its log. Point it at {{databaseUrl}}.',
      );
    if (crashed()) {
      await instance.output.final();
      throw failure(
        `the relay ${String(instance.crashes.at(-1)).replace(/code 0$/, '$&, and must stay in the foreground')}`,
      );
    }
    if (log.unrecognized >= SIGNS_OF_LIFE) rig.parts.scope.judge();
    const waitedMs = Math.round(runningMs() - startedAt);
    const connected = waitedMs > startTimeoutMs && instance.proxies.database.counts.replyBytes > 0;
    const work = activity.work() ?? (connected && 'connected to the database');
    const call = requests?.calls.current;
    if (call && !call.lesson && (work || waitedMs > startTimeoutMs))
      throw failure(`a request with no fault caused no message.\n${progressOf(call)}`);
    const { withheld } = intake;
    if (withheld && (withheld.length >= SIGNS_OF_LIFE || (work && activity.hasRead())))
      throw failure(
        `it ${withheld[0] ? `sends "${excerpt(withheld[0][1].text)}", which holds no {{payload}}` : 'reads the rows of append.sql and sends none'}. ` +
          'If it parses a row into a class of its own, enter through its API with append.http, or put {{payload}} in a text of that class',
      );
    if (work)
      throw new NeverDelivers({
        harm: 'lost',
        expected: 'a running relay to deliver, with no fault in force',
        observed: `it ${work}, and none of ${probes.length} committed events arrived in ${waitedMs} ms${fallback()}`,
        fix: "Read the relay's log. See that it reads what the append writes, and sends to the address that the suite gives it.",
      });
    if (waitedMs > startTimeoutMs)
      throw failure(`nothing reached the destination within ${startTimeoutMs} ms`);
    try {
      probes.push(await rig.commit(`probe-${log.entries.length}`, { role: 'probe' }));
    } catch (error) {
      if (!(error instanceof AppendFailed)) throw error;
      throw appendFailure(rig, error, instance.output.text);
    }
    await rig.until(() => arrived() || crashed(), PROBE_INTERVAL_MS);
  }
  activity.stop();
  pace.hasDelivered = true;
  const tookMs = Math.round(runningMs() - startedAt);
  pace.startMs = Math.max(pace.startMs, tookMs);
  await rig.until(() => probes.slice(-1).every((probe) => log.deliveriesOf(probe) > 0), rig.glanceMs);
  if (requests)
    await (pace.learning ??= learn(rig, requests)).catch((error: unknown) => {
      throw error instanceof AppendFailed ? appendFailure(rig, error, instance.output.text) : error;
    });
  return tookMs;
}

function appendFailure(
  { parts: { settings, writers } }: Rig,
  { message }: Error,
  relayLog?: string,
): DidNotStart {
  const log = settings.relayServes ? relayLog : settings.application && writers.logTail;
  return new DidNotStart(
    `${settings.project.configFile}: blackBox.append failed: ${message}${log ? `\nIts log:\n${log}` : ''}`,
  );
}

/** An application beside the relay may make the tables that the relay needs, and has by the time that it takes a request. */
export async function awaitMigration(rig: Rig): Promise<void> {
  const { application, relayServes } = rig.parts.settings;
  if (!application || relayServes || rig.instances.length > 0) return;
  await rig.commit('migrated', { role: 'probe' }).catch((error: unknown) => {
    throw error instanceof AppendFailed ? appendFailure(rig, error) : error;
  });
}

/** Scenarios begin with an idle relay, whose usual pace is known. */
export async function warmUp(rig: Rig, instance: RelayInstance): Promise<void> {
  const { pace, settings } = rig.parts;
  await awaitDelivery(rig, instance);
  await pace.promptMs(rig);
  await rig.watchFor('the relay to go idle', Math.min(settings.relay.pollIntervalMs, 200));
}

export async function awaitConnection(rig: Rig, { number, proxies }: RelayInstance): Promise<void> {
  const connected = await rig.until(
    () => proxies.database.counts.replyBytes > 0,
    rig.parts.settings.relay.startTimeoutMs,
  );
  demand(connected, `instance ${number} to run beside the first`, 'it never connected to the database');
}

/**
 * A race with an instance that is still starting would prove nothing. Where instances share the work,
 * the others are paused for one probe at a time, until the newcomer has sent something.
 */
export async function awaitJoining(rig: Rig, newcomer: RelayInstance): Promise<void> {
  const { gate, log, scope, settings } = rig.parts;
  await awaitConnection(rig, newcomer);
  if (settings.promises.instances !== 'several') return;
  const others = rig.instances.filter((instance) => instance !== newcomer);
  const sends = gate.watch(({ from }) => from === newcomer.number);
  const joined = scope.faults.arm('circumstance', `work for instance ${newcomer.number}`, {
    evidence: () => sends.length,
    hint: 'If only one instance works at a time, promise "standby".',
  });
  const { leavesToRelay } = gate;
  gate.leavesToRelay = true;
  await rig.awaitFault(joined, async () => {
    const resumes = others.map((other) => other.pause());
    // The append may be waiting for a lock of theirs, so it is awaited only once they have resumed.
    const appended = rig.commit(`probe-${log.entries.length}`, { role: 'probe' });
    const resumed = rig
      .until(() => joined.struck, rig.glanceMs)
      .finally(() => resumes.forEach((resume) => resume?.()));
    await Promise.all([resumed, appended]);
  });
  gate.leavesToRelay = leavesToRelay;
}
