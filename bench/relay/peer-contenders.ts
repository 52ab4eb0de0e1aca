import {
  createReplicationMutexConcurrencyController,
  createReplicationSegmentMutexConcurrencyController,
  DatabaseSetup,
  getDisabledLogger,
  initializeMessageStorage,
  initializePollingMessageListener,
  initializeReplicationMessageListener,
  type GeneralMessageHandler,
  type ReplicationConcurrencyController,
} from 'pg-transactional-outbox';
import { createKafkaJsSender } from '../../reference-impl/brokers/kafkajs-sender';
import type { Contender, Setting } from './contender';

const logger = getDisabledLogger();
const setup = {
  outboxOrInbox: 'outbox',
  database: '',
  listenerRole: '',
  schema: 'public',
  table: 'outbox',
  nextMessagesName: 'next_messages',
} as const;
// Both protections cost extra writes, so they are off.
const settings = {
  dbSchema: setup.schema,
  dbTable: setup.table,
  enableMaxAttemptsProtection: false,
  enablePoisonousMessageProtection: false,
  // It includes the wait for a connection, which in a large backlog can pass the default of 15 s.
  messageProcessingTimeoutInMs: 180_000,
};

/** Its handler holds a connection during each send, so the size of its pool bounds the sends that are open. */
const connection = (url: string, max = 10) =>
  ({
    outboxOrInbox: 'outbox',
    dbListenerConfig: { connectionString: url },
    dbHandlerConfig: { connectionString: url, max },
  }) as const;

/** Gives a listener the reference's sender, and returns how to stop both. */
function sending(
  { kafka, topic }: Setting,
  listen: (handler: GeneralMessageHandler) => [() => Promise<void>],
): () => Promise<void> {
  const sender = createKafkaJsSender({ brokers: [kafka] });
  const [stop] = listen({
    handle: ({ id, aggregateId, messageType, payload }) =>
      sender.send({
        topic,
        key: Buffer.from(aggregateId),
        value: Buffer.from(JSON.stringify({ id, messageType, aggregateId, payload })),
        headers: { event_id: id, event_type: messageType },
      }),
  });
  return () => stop().finally(() => sender.close());
}

const append: Contender['append'] = async (client, events) => {
  const storeMessage = initializeMessageStorage({ settings, outboxOrInbox: 'outbox' }, logger);
  for (const { eventId: id, eventType, aggregateType, aggregateId, payload } of events) {
    const message = { id, aggregateType, aggregateId, messageType: eventType, segment: aggregateId, payload };
    await storeMessage(message, client);
  }
};

function replication(
  name: string,
  controller: () => ReplicationConcurrencyController,
  connections?: number,
): Contender {
  return {
    name,
    append,
    async start(stage) {
      const { pool, url, slot } = stage;
      await pool.query(`${DatabaseSetup.dropAndCreateTable(setup)}
        CREATE PUBLICATION outbox FOR TABLE outbox WITH (publish = 'insert')`);
      await pool.query(`SELECT pg_create_logical_replication_slot($1, 'pgoutput')`, [slot]);
      return sending(stage, (handler) =>
        initializeReplicationMessageListener(
          {
            ...connection(url, connections),
            settings: { ...settings, dbPublication: 'outbox', dbReplicationSlot: slot },
          },
          handler,
          logger,
          { concurrencyStrategy: controller() },
        ),
      );
    },
  };
}

const polling: Contender = {
  name: 'polling, batches of 100',
  append,
  async start(stage) {
    await stage.pool.query(DatabaseSetup.dropAndCreateTable(setup));
    await stage.pool.query(
      DatabaseSetup.createPollingFunction(setup) + DatabaseSetup.setupPollingIndexes(setup),
    );
    const tuned = { nextMessagesFunctionName: setup.nextMessagesName, nextMessagesPollingIntervalInMs: 10 };
    return sending(stage, (handler) =>
      initializePollingMessageListener(
        { ...connection(stage.url), settings: { ...settings, ...tuned } },
        handler,
        logger,
        // The default strategy begins with a hundred batches of one.
        { batchSizeStrategy: () => Promise.resolve(100) },
      ),
    );
  },
};

/** The modes of pg-transactional-outbox that keep the order within an aggregate. */
export const PEER_MODES: readonly Contender[] = [
  replication('replication, serial', createReplicationMutexConcurrencyController),
  replication('replication, a mutex per aggregate', createReplicationSegmentMutexConcurrencyController),
  replication(
    'replication, a mutex per aggregate, 50 connections',
    createReplicationSegmentMutexConcurrencyController,
    50,
  ),
  polling,
];
