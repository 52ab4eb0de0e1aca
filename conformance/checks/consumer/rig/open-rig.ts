import { randomBytes } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { addressOf } from '../../../brokers/broker';
import { kafkaBroker } from '../../../brokers/kafka/kafka-broker';
import { databaseValues, fill } from '../../../driver/placeholders';
import { GroupProxy } from '../../../faults/kafka/group-proxy';
import { runSetUp } from '../../../harness/database/set-up';
import { TestDatabase } from '../../../harness/database/test-database';
import { freshDestination } from '../../../harness/destinations';
import type { Scope } from '../../../harness/scope';
import type { RunContext } from '../../../harness/suite';
import { freePort, TemporaryDirectory } from '../../../services/local';
import { postgres } from '../../../services/postgres';
import type { Service } from '../../../services/service';

import { loadFunction } from '../../../support/load-function';
import type { Settings } from '../settings';
import { Effects } from './effects';
import { Events, PARTITIONS } from './events';
import { Member } from './member';
import { Rig, type Habits } from './rig';

export interface Stage {
  readonly settings: Settings;
  readonly run: RunContext;
  readonly scope: Scope;
  /** Shared by the checks of one run. */
  readonly habits?: Habits;
  readonly service: Service;
  /** A topic that somebody else has made, and publishes to. */
  readonly topic?: string;
}

/** A fresh database, topic and group, with no consumer running yet. It goes on `close`, or with the scope. */
export async function openRig(given: Stage): Promise<Rig> {
  const stage = { ...given, scope: given.scope.branch() };
  const { settings, run, scope, service, habits = { hasApplied: false, startMs: 0 } } = stage;
  const { defer } = scope;
  const encode = await loadFunction(settings.message.encode, settings.project, 'consumer.message.encode');

  const state = new TemporaryDirectory('consumer');
  defer(() => state.remove());
  const runId = `outbox_${randomBytes(6).toString('hex')}`;
  const group = runId.replace('_', '-');
  const topic = stage.topic ?? settings.topic ?? group;
  const shared = { runId, topic, group, stateDirectory: state.path };

  const database = await TestDatabase.create((await run.services.get(postgres)).url, scope);
  await runSetUp(settings.setup, database.url, shared, settings.startTimeoutMs);
  const effects = new Effects(database, settings);

  const client = await kafkaBroker.connect(service.url);
  defer(() => client.close());
  for (const name of [
    ...(stage.topic ? [] : [topic]),
    ...settings.otherTopics.map((one) => fill(one, shared)),
  ]) {
    const access = { brokerLocation: 'kafka', service, client };
    const destination = await freshDestination(access, 'open', PARTITIONS, { name });
    defer(() => destination.remove());
  }
  const { GroupClient } = await import('../../../brokers/kafka/group-client');
  const groups = await GroupClient.connect(service.url);
  defer(() => groups.close());
  defer(() => groups.removeGroup(group));

  const createMember = async (number: number): Promise<Member> => {
    const kafka = await GroupProxy.start(addressOf(service.url, kafkaBroker.defaultPort));
    defer(() => kafka.close());
    const proxy = await database.proxy();
    const stateDirectory = path.join(state.path, `consumer-${number}`);
    await mkdir(stateDirectory);
    const member = new Member({ number, database: proxy, kafka, groups, scope }, settings.launch, {
      ...shared,
      ...databaseValues(proxy.url),
      kafkaBrokers: `${kafka.host}:${kafka.port}`,
      instance: String(number),
      freePort: String(await freePort()),
      stateDirectory,
    });
    defer(async () => {
      await member.dispose();
      // A group of a fixed name would wait for it in the next check.
      await member.evict();
      if (member.output.text)
        scope.root.logTail = `[${member.lane}]\n${member.output.text}\n${scope.root.logTail ?? ''}`;
    });
    return member;
  };
  const events = new Events(settings.message, encode);
  const another = (): Promise<Rig> => openRig(given);
  return new Rig({
    ...stage,
    habits,
    topic,
    database,
    effects,
    events,
    groups,
    createMember,
    another,
  });
}
