import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { kafkaAt } from '../conformance/brokers/kafka/kafka-client';
import { useOutboxDatabase } from '../test-support/outbox-database';
import { anEvent } from '../test-support/outbox-events';
import { messageBytes } from './core/envelope';

const database = useOutboxDatabase();

const RELAY = `
  const { createKafkaBroker, openOutbox } = require('outbox-conformance/reference');
  const { createKafkaJsSender } = require('outbox-conformance/reference/kafkajs');
  const [databaseUrl, kafka, topic] = process.argv.slice(1);
  (async () => {
    const broker = createKafkaBroker(createKafkaJsSender({ brokers: [kafka] }));
    const outbox = await openOutbox({ databaseUrl, broker, topicFor: () => topic });
    while ((await outbox.runOnce()).outcomes.length > 0);
    process.exit();
  })();`;

/** Drains the outbox with default settings on a heap of 128 MB, and gives how many rows have each status. */
async function drain(configEntries = []) {
  const [url, topic] = [process.env.OUTBOX_KAFKA_URL, `large-${randomUUID()}`];
  const admin = kafkaAt(url).admin();
  await admin.createTopics({ topics: [{ topic, configEntries }], waitForLeaders: false });
  try {
    const args = ['--max-old-space-size=128', '-e', RELAY, database.url, new URL(url).host, topic];
    await promisify(execFile)(process.execPath, args, { cwd: join(__dirname, '..') });
  } finally {
    await admin.deleteTopics({ topics: [topic] }).finally(() => admin.disconnect());
  }
  return (await database.pool.query('SELECT status, count(*)::int FROM outbox_event GROUP BY 1')).rows;
}

test("a backlog of the largest events that append takes passes Kafka's default limit, on a small heap", async () => {
  for (let n = 0; n < 40; n++) {
    // One character outside Latin-1 doubles what a string takes on the heap. Identifiers are escaped, and sent twice.
    const event = anEvent(`${n}`, { payload: '"€"', aggregateId: `${n}${'"'.repeat(n % 2 ? 1 : 100_000)}` });
    await database.append({ ...event, payload: `"€${'x'.repeat(1_000_000 - messageBytes(event))}"` });
  }
  expect(await drain()).toEqual([{ status: 'PUBLISHED', count: 40 }]);
});

test('rows of 16 MiB, which earlier releases took, leave on a small heap', async () => {
  await database.append(anEvent('a'), anEvent('b'), anEvent('c'));
  await database.pool.query(`UPDATE outbox_event SET payload = '"€' || repeat('x', 16777000) || '"'`);
  expect(await drain([{ name: 'max.message.bytes', value: '17000000' }])).toEqual([
    { status: 'PUBLISHED', count: 3 },
  ]);
});
