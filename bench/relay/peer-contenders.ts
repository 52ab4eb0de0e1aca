import type { Pool } from 'pg';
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
import { waitUntil } from '../../conformance/support/waiting';
import type { OutboxEvent } from '../../reference-impl';
import type { Contender, Sink } from './contender';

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
};
const unfinishedQuery = 'SELECT count(*) FROM outbox WHERE processed_at IS NULL';

const connection = (url: string) =>
  ({ outboxOrInbox: 'outbox', dbListenerConfig: { connectionString: url } }) as const;

/** Slots belong to the whole server, so each is named after its database. */
const slotName = (url: string): string => new URL(url).pathname.slice(1);

function handler(sink: Sink): GeneralMessageHandler {
  return { handle: ({ id }) => sink(id) };
}

async function store(pool: Pool, events: readonly OutboxEvent[]): Promise<void> {
  const storeMessage = initializeMessageStorage({ settings, outboxOrInbox: 'outbox' }, logger);
  for (const { eventId: id, eventType, aggregateType, aggregateId, payload } of events) {
    const message = { id, aggregateType, aggregateId, messageType: eventType, segment: aggregateId, payload };
    await storeMessage(message, pool);
  }
}

function replication(name: string, controller: () => ReplicationConcurrencyController): Contender {
  return {
    name,
    unfinishedQuery,
    async load(pool, url, events) {
      await pool.query(`${DatabaseSetup.dropAndCreateTable(setup)}
        CREATE PUBLICATION outbox FOR TABLE outbox WITH (publish = 'insert')`);
      await pool.query(`SELECT pg_create_logical_replication_slot($1, 'pgoutput')`, [slotName(url)]);
      await store(pool, events);
    },
    start(url, sink) {
      const [stop] = initializeReplicationMessageListener(
        {
          ...connection(url),
          settings: { ...settings, dbPublication: 'outbox', dbReplicationSlot: slotName(url) },
        },
        handler(sink),
        logger,
        { concurrencyStrategy: controller() },
      );
      return Promise.resolve(stop);
    },
    async cleanUp(pool) {
      const active = 'SELECT FROM pg_replication_slots WHERE database = current_database() AND active';
      await waitUntil(
        'the replication slot to be free',
        async () => (await pool.query(active)).rowCount === 0,
        { timeoutMs: 30_000 },
      );
    },
  };
}

const polling: Contender = {
  name: 'polling, batches of 100',
  unfinishedQuery,
  async load(pool, _url, events) {
    await pool.query(DatabaseSetup.dropAndCreateTable(setup));
    await pool.query(DatabaseSetup.createPollingFunction(setup) + DatabaseSetup.setupPollingIndexes(setup));
    await store(pool, events);
  },
  start(url, sink) {
    const tuned = { nextMessagesFunctionName: setup.nextMessagesName, nextMessagesPollingIntervalInMs: 10 };
    const [stop] = initializePollingMessageListener(
      { ...connection(url), settings: { ...settings, ...tuned } },
      handler(sink),
      logger,
      // The default strategy begins with a hundred batches of one.
      { batchSizeStrategy: () => Promise.resolve(100) },
    );
    return Promise.resolve(stop);
  },
};

/** The modes of pg-transactional-outbox that keep the order within an aggregate. */
export const PEER_MODES: readonly Contender[] = [
  replication('replication, serial', createReplicationMutexConcurrencyController),
  replication('replication, a mutex per aggregate', createReplicationSegmentMutexConcurrencyController),
  polling,
];
