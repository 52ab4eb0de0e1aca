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
import { freePort, TemporaryDirectory } from '../../../services/local';
import { postgres } from '../../../services/postgres';
import { loadFunction } from '../../../support/load-function';
import { Effects } from './effects';
import { Events, PARTITIONS } from './events';
import { Member } from './member';
import { ConsumerRig, type ConsumerPlan } from './rig';

/** A fresh database, topic and group, with no consumer running yet. It has a branch of the plan's scope, and goes with that. */
export async function openConsumerRig(plan: ConsumerPlan): Promise<ConsumerRig> {
  const { settings, run, service, habits = { hasApplied: false, startMs: 0 } } = plan;
  const scope = plan.scope.branch();
  const { defer } = scope;
  const { ordering } = settings.promises;
  Object.assign(scope.log.terms, { role: 'consumer', ordering, orderWithinTransaction: true });
  const encode = await loadFunction(settings.message.encode, settings.project, 'consumer.message.encode');

  const state = new TemporaryDirectory('consumer');
  defer(() => state.remove());
  const runId = `outbox_${randomBytes(6).toString('hex')}`;
  const group = runId.replace('_', '-');
  const topic = plan.topic ?? settings.topic ?? group;
  const shared = { runId, topic, group, stateDirectory: state.path };

  const database = await TestDatabase.create((await run.services.get(postgres)).url, scope);
  await runSetUp(settings.setup, database.url, shared, settings.startTimeoutMs);
  const effects = new Effects(database, settings);

  const { GroupClient } = await import('../../../brokers/kafka/group-client');
  const groups = await GroupClient.connect(service.url);
  defer(() => groups.close());
  const otherTopics = settings.otherTopics.map((one) => fill(one, shared));
  for (const name of plan.topic ? otherTopics : [topic, ...otherTopics]) {
    const access = { brokerLocation: 'kafka', service, client: groups };
    const destination = await freshDestination(access, 'open', PARTITIONS, { name });
    defer(() => destination.remove());
  }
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
        scope.logTail = `[${member.lane}]\n${member.output.text}\n${scope.logTail ?? ''}`;
    });
    return member;
  };
  const events = new Events(settings.message, encode);
  const another = (): Promise<ConsumerRig> => openConsumerRig(plan);
  const parts = { scope, habits, topic, database, effects, events, groups, createMember, another };
  return new ConsumerRig({ ...plan, ...parts });
}
