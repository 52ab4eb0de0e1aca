import { randomUUID } from 'node:crypto';
import { CompressionTypes, Kafka, logLevel, Partitioners } from 'kafkajs';
import { isProduce } from '../../faults/kafka/requests';
import { waitUntil } from '../../support/waiting';
import { addressOf } from '../broker';
import { kafkaBroker } from './kafka-broker';

const url = process.env.OUTBOX_KAFKA_URL;
let client, proxy, destination, producer;

beforeEach(async () => {
  client = await kafkaBroker.connect(url);
  proxy = await kafkaBroker.startProxy(addressOf(url, 9092));
  destination = await client.createDestination(`outbox-test-${randomUUID()}`);
  producer = new Kafka({
    brokers: [`${proxy.host}:${proxy.port}`],
    connectionTimeout: 30_000,
    sasl: { mechanism: 'plain', username: 'any', password: 'any' },
    logLevel: logLevel.NOTHING,
  }).producer({ createPartitioner: Partitioners.DefaultPartitioner });
  await producer.connect();
});

afterEach(async () => {
  await producer.disconnect();
  await Promise.all([proxy.close(), destination.remove()]);
  await client.close();
});

test('keeps a client on the proxy, so that a stored record can go unacknowledged', async () => {
  const fault = proxy.holdReplies(isProduce);
  const messages = [{ key: 'k', value: 'v', headers: { h: '1' }, partition: 2 }];
  let acknowledged = false;
  const sent = producer
    .send({ topic: destination.topic, acks: 1, messages })
    .then(() => (acknowledged = true));
  await waitUntil('a held reply', () => fault.bytes, { timeoutMs: 30_000 });
  expect(await destination.read()).toEqual([
    { key: Buffer.from('k'), value: Buffer.from('v'), headers: { h: Buffer.from('1') }, partition: 2 },
  ]);
  expect(acknowledged).toBe(false);
  proxy.restore();
  await sent;
  expect(proxy.produceAcks).toEqual([1]);
});

test('reads compressed records, and tells a tombstone from an empty value', async () => {
  const messages = [null, ''].map((value) => ({ key: 'k', value }));
  await producer.send({ topic: destination.topic, compression: CompressionTypes.GZIP, messages });
  expect((await destination.read()).map(({ value }) => value)).toEqual([null, Buffer.alloc(0)]);
});
