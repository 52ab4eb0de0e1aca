import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { withServers } from '../test-support/own-servers';
import { installedProject } from '../test-support/scratch-project';

const PROGRAM = `
  const { createKafkaBroker, createPool, openOutbox } = require('outbox-conformance/reference');
  const { createKafkaJsSender } = require('outbox-conformance/reference/kafkajs');
  const [databaseUrl, kafka, topic] = process.argv.slice(1);
  (async () => {
    const broker = createKafkaBroker(createKafkaJsSender({ brokers: [kafka] }));
    const outbox = await openOutbox({ databaseUrl, selectedBroker: 'kafka', broker, topicFor: () => topic });
    const client = await createPool({ connectionString: databaseUrl }).connect();
    // One character outside Latin-1 doubles what a string takes on the heap.
    const payload = JSON.stringify('€' + 'x'.repeat(10_000_000));
    const events = Array.from({ length: 60 }, (_, n) => ({
      eventId: 'e' + n, eventType: 't', aggregateType: 'order', aggregateId: 'a' + n, correlationId: 'c',
      idempotencyKey: 'k' + n, occurredAt: new Date().toISOString(), payload,
    }));
    await client.query('BEGIN');
    await outbox.append(client, events);
    await client.query('COMMIT');
    const passes = [];
    while (passes.length < 60 && (await outbox.backlog()).size > 0)
      passes.push((await outbox.runOnce()).outcomes.map(({ outcome }) => outcome).join());
    console.log(JSON.stringify(passes));
    process.exit();
  })();`;

test('sixty events of 10 MB are appended and reach Kafka on a heap of 512 MB, with default settings', () =>
  withServers(async ({ databaseUrl, kafka, destination }) => {
    await destination.limitSize(11_000_000);
    const args = ['--max-old-space-size=512', '-e', PROGRAM, databaseUrl, kafka, destination.topic];
    const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: installedProject({}) });
    expect(JSON.parse(stdout)).toEqual(Array(20).fill('PUBLISHED,PUBLISHED,PUBLISHED'));
  }));
