import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { Kafka, logLevel } from 'kafkajs';
import { docBlocks } from '../test-support/doc-blocks';
import { eventually, useOutboxDatabase } from '../test-support/outbox-database';

const database = useOutboxDatabase({ migrated: false });

test("the manual's example delivers its event to Kafka, and exits cleanly on SIGTERM", async () => {
  const broker = new URL(process.env.OUTBOX_KAFKA_URL).host;
  const topic = `example-${randomUUID()}`;
  const kafka = new Kafka({ brokers: [broker], logLevel: logLevel.NOTHING });
  const [admin, consumer] = [kafka.admin(), kafka.consumer({ groupId: topic, maxWaitTimeInMs: 100 })];
  await admin.createTopics({ topics: [{ topic }], waitForLeaders: false });
  const example = spawn(process.execPath, ['-e', docBlocks('reference-relay.md', 'js')[0]], {
    cwd: join(__dirname, '..'),
    env: { ...process.env, DATABASE_URL: database.url, KAFKA_BROKER: broker, TOPIC: topic },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  try {
    const exit = once(example, 'exit');
    let output = '';
    example.stdout.on('data', (chunk) => (output += chunk));
    await eventually(
      'the example to publish',
      () => output.includes('published 1') || example.exitCode !== null,
    );
    example.kill('SIGTERM');
    expect(await exit).toEqual([0, null]);

    const values = [];
    await consumer.subscribe({ topic, fromBeginning: true });
    await consumer.run({ eachMessage: async ({ message }) => values.push(`${message.value}`) });
    await eventually('the record', () => values.length > 0);
    const { rows } = await database.pool.query('SELECT id FROM orders');
    expect(JSON.parse(values[0]).aggregateId).toBe(rows[0].id);
    expect(values[0]).toContain('"payload":{"total":19.90}');
  } finally {
    example.kill('SIGKILL');
    await consumer.disconnect();
    await admin.deleteTopics({ topics: [topic] });
    await admin.disconnect();
  }
});
