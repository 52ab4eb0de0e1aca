import { randomBytes } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { addressOf } from '../../../brokers/broker';
import { FaultProxy } from '../../../faults/fault-proxy';
import type { Terms } from '../../../history/history';
import { SetupError } from '../../../harness/check';
import type { RunContext } from '../../../harness/suite';
import { freePort, runProgram, TemporaryDirectory } from '../../../services/local';
import { createDatabase, postgres } from '../../../services/postgres';
import { errorMessage } from '../../../support/error-message';
import { databaseValues, environment, fill, urlThrough, type Values } from '../config/placeholders';
import type { Settings } from '../config/settings';
import type { Destination, Observers } from '../destination/destination';
import { Gate } from '../destination/gate';
import { HttpSink } from '../destination/http-sink';
import { driverWriter } from '../writers/driver-writer';
import { connect, sqlWriter } from '../writers/sql-writer';
import type { Writer } from '../writers/writer';
import { Writers } from '../writers/writers';
import { DatabaseControl } from './database-control';
import { EventSource } from './event-source';
import { Recorder } from './recorder';
import { RelayInstance } from './relay-instance';
import { Rig } from './rig';

/** Registers something to undo. They are undone in reverse. */
export type Defer = (undo: () => unknown) => void;

/** A fresh database and destination, with no relay running yet. */
export async function openRig(settings: Settings, run: RunContext, defer: Defer): Promise<Rig> {
  const { append, promises, project, relay } = settings;
  const { ordering, orderWithinTransaction, poison = 'blocks-all' } = promises;
  const terms: Terms = { ordering, orderWithinTransaction, poison };
  const recorder = new Recorder(terms);
  const events = new EventSource(run.seed, ordering === 'global');
  const observers = { gate: new Gate(), events, recorder };

  const state = new TemporaryDirectory('black-box');
  defer(() => state.remove());
  const runId = `outbox_${randomBytes(6).toString('hex')}`;
  const topic = settings.destination.topic ?? runId.replace('_', '-');
  const shared = { runId, topic, stateDirectory: state.path };

  const database = await createDatabase((await run.services.get(postgres)).url);
  defer(() => database.drop());
  const timeoutMs = Math.max(relay.startTimeoutMs, promises.recoveryMs);
  const control = new DatabaseControl(database.url, await connect(database.url, timeoutMs), defer);
  await setUp(settings, database.url, { ...shared, ...databaseValues(database.url) });

  const destination = await openDestination(settings, run, topic, observers, defer);
  const databaseProxy = async (): Promise<FaultProxy> => {
    const proxy = await FaultProxy.start(addressOf(database.url, 5432));
    defer(() => proxy.close());
    return proxy;
  };

  // A driver's connection is never cut: whether an application survives that is not the relay's affair.
  const writerProxy = await databaseProxy();
  const openWriter = async (): Promise<Writer> =>
    'sql' in append
      ? sqlWriter(await connect(urlThrough(writerProxy, database.url), timeoutMs), append.sql, shared)
      : driverWriter(
          { ...append.driver, cwd: project.directory, env: { ...environment(shared), ...append.driver.env } },
          database.url,
        );
  const writers = new Writers(openWriter, events, recorder);
  defer(() => writers.close());

  const createInstance = async (number: number): Promise<RelayInstance> => {
    const [proxy, entrance] = [await databaseProxy(), await destination.entrance(number)];
    const stateDirectory = path.join(state.path, `relay-${number}`);
    await mkdir(stateDirectory);
    const own = { instance: String(number), freePort: String(await freePort()), stateDirectory };
    const values = {
      ...shared,
      ...databaseValues(urlThrough(proxy, database.url)),
      ...entrance.values,
      ...own,
    };
    const instance = new RelayInstance(
      number,
      { database: proxy, destination: entrance.proxy },
      values,
      settings,
      recorder,
    );
    defer(() => instance.kill());
    return instance;
  };
  return new Rig({
    ...observers,
    settings,
    seed: run.seed,
    terms,
    database: control,
    destination,
    writers,
    writerProxy,
    createInstance,
  });
}

async function setUp(
  { setup, project, relay }: Settings,
  databaseUrl: string,
  values: Values,
): Promise<void> {
  // A connection of its own, since a script may change its session's settings.
  const client = await connect(databaseUrl, relay.startTimeoutMs);
  try {
    for (const script of setup.sql) await client.query(script);
    if (!setup.command) return;
    const command = setup.command.map((word) => fill(word, values));
    await runProgram(command, {
      cwd: project.directory,
      env: environment(values),
      timeoutMs: relay.startTimeoutMs,
    });
  } catch (error) {
    throw new SetupError(`${project.configFile}: blackBox.setup failed: ${errorMessage(error)}`);
  } finally {
    await client.end();
  }
}

async function openDestination(
  settings: Settings,
  run: RunContext,
  topic: string,
  observers: Observers,
  defer: Defer,
): Promise<Destination> {
  if (settings.destination.kind === 'http') return new HttpSink(observers, defer);
  const { KafkaTopic } = await import('../destination/kafka-topic');
  return KafkaTopic.open(run.services, topic, settings.destination.partitions, observers, defer);
}
