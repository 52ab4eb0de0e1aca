import { randomUUID } from 'node:crypto';
import { Kafka, logLevel, Partitioners } from 'kafkajs';
import { freshDestination } from '../../harness/destinations';
import { SetupError } from '../../support/errors';
import { waitUntil } from '../../support/waiting';
import { kafkaBroker } from './kafka-broker';

const url = process.env.OUTBOX_KAFKA_URL;
const kafka = new Kafka({
  brokers: [new URL(url).host],
  connectionTimeout: 30_000,
  logLevel: logLevel.NOTHING,
});
let client, stage, destination, producer;

async function connected(options?) {
  producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner, ...options });
  await producer.connect();
}
const send = (sender, values, partition = 0) =>
  sender.send({ topic: destination.topic, messages: values.map((value) => ({ value, partition })) });
const readNew = async () => (await destination.readNew()).map(({ value }) => value.toString());

beforeEach(async () => {
  client = await kafkaBroker.connect(url);
  stage = { client, brokerLocation: 'kafka', service: { url, source: 'local' } };
  destination = await freshDestination(stage, 'open');
});

afterEach(async () => {
  await producer?.disconnect();
  await destination.remove();
  await client.close();
});

test('readNew gives each of 100,000 records once', async () => {
  await connected();
  const values = Array.from({ length: 100_000 }, (_, n) => String(n).padEnd(40));
  for (let n = 0; n < 20; n++) await send(producer, values.slice(n * 5000, (n + 1) * 5000), n < 10 ? 0 : 2);
  expect((await readNew()).join() === values.join()).toBe(true);
  expect(await readNew()).toEqual([]);
  await send(producer, ['later'], 1);
  expect(await readNew()).toEqual(['later']);
});

test('readNew skips an aborted transaction that is longer than one fetch, and waits for an open one', async () => {
  await connected({ transactionalId: randomUUID(), idempotent: true, maxInFlightRequests: 1 });
  const aborted = await producer.transaction();
  for (let n = 0; n < 4; n++) await send(aborted, ['x'.repeat(700_000)]);
  await aborted.abort();
  const open = await producer.transaction();
  await send(open, ['kept']);
  expect(await readNew()).toEqual([]);
  await open.commit();
  const arrived = () => readNew().then((values) => values.length > 0 && values);
  expect(await waitUntil('the commit', arrived, { timeoutMs: 30_000 })).toEqual(['kept']);
  expect(await readNew()).toEqual([]);
  expect(await destination.read()).toHaveLength(1);
});

test('a size limit applies as soon as it is set, and as soon as it is lifted', async () => {
  await connected({ retry: { retries: 0 } });
  await destination.limitSize(1000);
  await expect(send(producer, ['x'.repeat(2000)])).rejects.toThrow(/larger than/);
  await destination.limitSize(4000);
  await send(producer, ['x'.repeat(2000)]);
  expect(await readNew()).toHaveLength(1);
});

test('a fixed name is refused while it exists, and free again once removed', async () => {
  const name = destination.topic;
  await expect(freshDestination(stage, 'open', 1, { name })).rejects.toThrow(SetupError);
  expect(await client.exists(name)).toBe(true);
  await destination.remove();
  destination = await freshDestination(stage, 'open', 1, { name });
  expect(destination.topic).toBe(name);
});
