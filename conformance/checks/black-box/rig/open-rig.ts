import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { databaseValues, environment, fill, type Values } from '../../../driver/placeholders';
import type { PostgresProxy } from '../../../faults/postgres/postgres-proxy';
import { TestDatabase } from '../../../harness/database/test-database';
import { FIRST_OPERATOR } from '../../../history/describe';
import { freePort, TemporaryDirectory } from '../../../services/local';
import type { Database } from '../../../services/postgres';
import { Requests } from '../application/requests';
import { openBrokerReceiver } from '../destination/broker-receiver';
import { Gate } from '../destination/gate';
import { HttpSink } from '../destination/http-sink';
import { Intake } from '../destination/intake';
import type { Entrance, Receiver } from '../destination/receiver';
import { driverAppender } from '../writers/driver-appender';
import { sqlAppender } from '../writers/sql-appender';
import type { Writer } from '../writers/writer';
import { Writers } from '../writers/writers';
import { EventSource } from './event-source';
import { recoveryOf } from './recovery';
import { RelayInstance } from './relay-instance';
import { Rig, type RigParts } from './rig';
import { runValues, setUp } from './set-up';
import { openSideServices } from './side-services';

export type RigPlan = Pick<
  RigParts,
  'settings' | 'run' | 'scope' | 'pace' | 'width' | 'another' | 'server' | 'onCluster'
>;

/** A fresh database and destination, with no relay running yet. It has a branch of the plan's scope, and goes with that. */
export async function openRig(given: RigPlan, serverUrl: string, template?: Database): Promise<Rig> {
  const plan = { ...given, scope: given.scope.branch() };
  const { settings, run, scope } = plan;
  const { append, destination, promises, project, relay } = settings;
  const { defer, log } = scope;
  const { ordering, orderWithinTransaction, poison = 'blocks-all' } = promises;
  Object.assign(log.terms, { ordering, orderWithinTransaction, poison, broker: destination.kind });
  const events = new EventSource(run.seed, ordering === 'global', settings.traced);
  const gate = new Gate(log);
  const intake = new Intake(events, log, await settings.destination.decoder());
  if ('sql' in append && !plan.pace.hasDelivered) intake.withheld = [];

  const state = new TemporaryDirectory('black-box');
  defer(() => state.remove());
  const shared = runValues(settings, state.path);
  const { topic } = shared;

  const database = await TestDatabase.create(serverUrl, scope, template);
  const receiver: Receiver =
    settings.destination.kind === 'http'
      ? new HttpSink(gate, intake, defer)
      : await openBrokerReceiver({ ...plan, gate, intake, log }, shared, defer);
  shared.topic = receiver.topic ?? topic;
  const startSideWorkers = await openSideServices({ ...plan, database, receiver }, shared);
  if (!template) await setUp(settings, database.url, shared);

  const routes = { relays: database.url, writers: database.url };
  const entranceOf = (number: number, proxy: PostgresProxy): Promise<Entrance> => {
    intake.databases.set(number, proxy);
    return receiver.entrance(number);
  };
  const ownValues = async (number: number, proxy: PostgresProxy): Promise<Values> => ({
    ...shared,
    ...databaseValues(proxy.url),
    instance: String(Math.abs(number)),
    freePort: String(await freePort()),
  });

  const openWriter = async (number: number): Promise<Writer> => {
    const proxy = await database.proxy(routes.writers);
    if ('sql' in append) {
      const timeoutMs = Math.max(relay.startTimeoutMs, promises.recoveryMs);
      return {
        number,
        database: proxy,
        appender: await sqlAppender(proxy.url, append.sql, shared, timeoutMs),
      };
    }
    if (!('driver' in append)) throw new Error('An application has no writers.');
    const entrance = await entranceOf(number, proxy);
    const values = { ...(await ownValues(number, proxy)), ...entrance.values };
    const options = { ...append.driver, cwd: project.directory, env: environment(values, append.env) };
    const command = options.command.map((word) => fill(word, values));
    const appender = await driverAppender({ ...options, command }, proxy.url, promises.recoveryMs);
    return { number, database: proxy, destination: entrance.proxy, appender };
  };

  const instances: RelayInstance[] = [];
  const openInstance = async (number: number, own = settings, more?: Values): Promise<RelayInstance> => {
    const proxy = await database.proxy(number < 0 ? routes.writers : routes.relays);
    const entrance = await entranceOf(number, proxy);
    if (number > 0) startSideWorkers();
    const stateDirectory = path.join(state.path, `relay-${number}`);
    await mkdir(stateDirectory);
    const values = { ...(await ownValues(number, proxy)), ...entrance.values, stateDirectory, ...more };
    const proxies = { database: proxy, destination: entrance.proxy };
    return new RelayInstance(number, proxies, values, { ...plan, settings: own, gate });
  };
  const requests =
    'http' in append
      ? new Requests(append.http, shared, { ...plan, gate, intake, events }, openInstance)
      : undefined;
  const writers = requests ?? new Writers(openWriter, events, scope, gate);
  const createInstance = (number: number): Promise<RelayInstance> =>
    openInstance(number).then((instance) =>
      requests && settings.relayServes ? requests.adopt(instance) : instance,
    );
  defer(() => Promise.all([writers.close(), ...instances.map((instance) => instance.dispose())]));
  let operators = 0;
  const createOperator = async (values: Values): Promise<RelayInstance> => {
    const own = { ...settings, application: settings.replay };
    const operator = await openInstance(FIRST_OPERATOR - operators++, own, values);
    defer(() => operator.dispose());
    return operator;
  };
  const parts = { gate, intake, events, log, database, receiver, writers, requests, routes, createInstance };
  const rig = new Rig({ ...plan, ...parts, createOperator }, instances);
  scope.subject = recoveryOf(rig);
  return rig;
}
