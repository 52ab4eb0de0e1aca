import { randomUUID } from 'node:crypto';
import { CompressionTypes, Kafka, logLevel, Partitioners } from 'kafkajs';
import { startKafkaProxy } from '../../../test-support/kafka-proxy';
import { isProduce } from '../../faults/kafka/requests';
import { freshDestination } from '../../harness/destinations';
import { SetupError } from '../../support/errors';
import { waitUntil } from '../../support/waiting';
import { kafkaBroker } from './kafka-broker';

const url = process.env.OUTBOX_KAFKA_URL;
let client, access, proxy, destination, producer;

async function connected(options?) {
  producer = new Kafka({
    brokers: [`${proxy.host}:${proxy.port}`],
    connectionTimeout: 30_000,
    sasl: { mechanism: 'plain', username: 'any', password: 'any' },
    logLevel: logLevel.NOTHING,
  }).producer({ createPartitioner: Partitioners.DefaultPartitioner, ...options });
  await producer.connect();
}
const send = (sender, values, partition = 0) =>
  sender.send({ topic: destination.topic, messages: values.map((value) => ({ value, partition })) });
const readNew = async () => (await destination.readNew()).map(({ value }) => value.toString());

beforeEach(async () => {
  client = await kafkaBroker.connect(url);
  proxy = await startKafkaProxy();
  access = { client, brokerLocation: 'kafka', service: { url, source: 'local' } };
  destination = await freshDestination(access, 'open');
});

afterEach(async () => {
  await producer?.disconnect();
  await Promise.all([proxy.close(), destination.remove()]);
  await client.close();
});

test('a client stays on the proxy, so that a stored record can go unacknowledged', async () => {
  await connected();
  const fault = proxy.holdReplies(isProduce);
  const messages = [{ key: 'k', value: 'v', headers: { h: '1' }, partition: 2 }];
  const acknowledged = jest.fn();
  const sent = producer.send({ topic: destination.topic, acks: 1, messages }).then(acknowledged);
  await waitUntil('a held reply', () => fault.bytes, { timeoutMs: 30_000 });
  expect(await destination.read()).toEqual([
    { key: Buffer.from('k'), value: Buffer.from('v'), headers: { h: Buffer.from('1') }, partition: 2 },
  ]);
  expect(acknowledged).not.toHaveBeenCalled();
  proxy.restore();
  await sent;
  expect(proxy.produceAcks).toEqual([1]);
});

test('reads compressed records, and tells a tombstone from an empty value', async () => {
  await connected();
  const messages = [null, ''].map((value) => ({ key: 'k', value }));
  await producer.send({ topic: destination.topic, compression: CompressionTypes.GZIP, messages });
  expect((await destination.read()).map(({ value }) => value)).toEqual([null, Buffer.alloc(0)]);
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
  await expect(freshDestination(access, 'open', 1, { name })).rejects.toThrow(SetupError);
  expect(await client.exists(name)).toBe(true);
  await destination.remove();
  destination = await freshDestination(access, 'open', 1, { name });
  expect(destination.topic).toBe(name);
});
