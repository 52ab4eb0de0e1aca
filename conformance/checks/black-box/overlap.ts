import { availableParallelism } from 'node:os';
import { demand, Mismatch, NotRun, SetupError } from '../../harness/check';
import { isSqlError } from '../../harness/database/test-database';
import { Scope } from '../../harness/scope';
import type { RunContext } from '../../harness/suite';
import type { Database } from '../../services/postgres';
import { errorMessage } from '../../support/error-message';
import { excerpt } from '../../support/excerpt';
import { runningMs } from '../../support/running-time';
import { times } from '../../support/times';
import type { Settings } from './config/settings';
import { openRig } from './rig/open-rig';
import type { Pace } from './rig/pace';
import type { Rig } from './rig/rig';
import { makeTemplate } from './rig/set-up';
import { awaitDelivery } from './rig/warm-up';
import { AppendFailed } from './writers/writers';

const MOST_AT_ONCE = 12;
/** A usual check waits about this long for each process that it starts. */
const WAIT_FOR_A_START_MS = 7_000;
const PATIENCE_MS = 10_000;

/** How many more rigs like the one of this database the server has room for, with several instances and writers each. */
const ROOM = `WITH use(most, taken, own, growth) AS (
    SELECT current_setting('max_connections')::int, count(*), count(*) FILTER (WHERE datname = current_database()), 4
    FROM pg_stat_activity WHERE datname IS NOT NULL
  UNION ALL
    SELECT least(current_setting('max_replication_slots')::int, current_setting('max_wal_senders')::int),
      count(*), count(*) FILTER (WHERE database = current_database()), 2
    FROM pg_replication_slots)
  SELECT min((most - taken) / (own * growth)) FROM use WHERE own > 0`;

/** How the checks of a run share the machine. */
export interface Overlap {
  readonly width: number;
  /** Why they run one at a time, where the config did not say so. */
  readonly obstacle?: string;
  readonly template?: Database;
}

interface Trial {
  readonly settings: Settings;
  readonly run: RunContext;
  readonly pace: Pace;
  readonly serverUrl: string;
}

/**
 * Two rigs may share a port, a file, a lock, a slot or the server's oldest open transaction, and one check's fault
 * would then fail another. So checks overlap only once a second rig has worked beside a first that stands in its way.
 */
export async function findOverlap(trial: Trial): Promise<Overlap> {
  const { topic, kind, isRenamed } = trial.settings.destination;
  if (topic && kind !== 'http' && !isRenamed) return { width: 1, obstacle: 'destination.topic is fixed' };
  const scope = new Scope();
  let template: Database | undefined;
  let firstStarted = false;
  try {
    const first = await open(trial, scope);
    const startMs = await start(first);
    firstStarted = true;
    await trial.pace.promptMs(first);
    template = await makeTemplate(trial.settings, trial.serverUrl);
    const patienceMs = Math.round(PATIENCE_MS + 3 * (startMs + first.glanceMs));
    const second = await open(trial, scope, patienceMs, template);
    // The first also waited for a broker that was still cold.
    const costMs = Math.min(startMs, await start(second));
    await workBeside(first, second);
    const affordable = Math.max(2, Math.round((availableParallelism() * WAIT_FOR_A_START_MS) / costMs));
    const width = Math.min(MOST_AT_ONCE, affordable, await first.parts.database.number(ROOM));
    return width > 1
      ? { width, template }
      : { width: 1, template, obstacle: 'the server has no room for more' };
  } catch (error) {
    await template?.drop();
    const isTheSubjects = [Mismatch, NotRun, AppendFailed].some((kind) => error instanceof kind);
    if (!(isTheSubjects || isSqlError(error) || (firstStarted && error instanceof SetupError))) throw error;
    const cause = excerpt(errorMessage(error).replace(/\s+/g, ' '), 300);
    return { width: 1, ...(firstStarted && { obstacle: `two did not work side by side (${cause})` }) };
  } finally {
    await scope.close();
  }
}

function open(
  { settings: given, run, pace, serverUrl }: Trial,
  scope: Scope,
  patienceMs?: number,
  template?: Database,
) {
  const [recoveryMs, startTimeoutMs] = [patienceMs ?? PATIENCE_MS, patienceMs ?? given.relay.startTimeoutMs];
  const settings = {
    ...given,
    relay: { ...given.relay, startTimeoutMs },
    promises: { ...given.promises, recoveryMs: Math.max(recoveryMs, 3 * given.relay.pollIntervalMs) },
  };
  const another = (): Promise<Rig> =>
    openRig({ settings, run, scope, pace, width: 1, another }, serverUrl, template);
  return another();
}

/** Tells how long it took, less the wait for a poll, which costs the machine nothing. */
async function start(rig: Rig): Promise<number> {
  const startedAt = runningMs();
  const relay = await rig.launch();
  const tookMs = runningMs() - startedAt + (await awaitDelivery(rig, relay));
  return Math.max(tookMs / 4, tookMs - rig.parts.settings.relay.pollIntervalMs);
}

async function deliver(rig: Rig, count: number): Promise<void> {
  const { events, log, writers } = rig.parts;
  await writers.write(times(count, (index) => events.create(`beside-${log.entries.length}-${index}`)));
  await rig.drain();
}

async function workBeside(first: Rig, second: Rig): Promise<void> {
  const [relay] = second.instances;
  if (!relay) return;
  await second.watchFor('the relay to go idle');
  // Were their positions kept in one place, the first would now move the second past this event.
  await relay.stop(second.recoveryMs);
  // One that serves requests gets it after its start. A flaw of its own that a fault shows is no obstacle.
  const isDown = second.appendsThroughRelay;
  if (!isDown) await second.commit('while-stopped');
  await deliver(first, 20);
  await first.watchFor('the relay to go idle');
  relay.start();
  if (isDown) await awaitDelivery(second, relay);
  await second.drain();

  await first.commitAndHold('in-the-way');
  await first.parts.writers.begin([first.parts.events.create('left-open')]);
  for (const instance of first.instances) instance.pause();
  await deliver(second, 1);
  await second.judge();
  const [crash] = [first, second].flatMap(({ instances }) => instances.flatMap(({ crashes }) => crashes));
  demand(crash === undefined, 'both relays to keep running', `one ${String(crash)}`);
}
