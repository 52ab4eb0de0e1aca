import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Kafka, logLevel } from 'kafkajs';
import { createKafkaJsSender } from './kafkajs-sender';

const brokers = [new URL(process.env.OUTBOX_KAFKA_URL).host];
const admin = new Kafka({ brokers, connectionTimeout: 30_000, logLevel: logLevel.NOTHING }).admin();
const topic = `outbox-test-${randomUUID()}`;
const sender = createKafkaJsSender({ brokers });
const send = (value) => sender.send({ topic, key: null, value, headers: {} });

beforeAll(async () => {
  await admin.connect();
  await admin.createTopics({ topics: [{ topic }], waitForLeaders: false });
  while (
    !(await send(Buffer.from('first')).then(
      () => true,
      () => false,
    ))
  )
    await sleep(50);
});

afterAll(async () => {
  await sender.close();
  await admin.deleteTopics({ topics: [topic] });
  await admin.disconnect();
});

test('sets no timer of a negative delay, and none at all while idle', async () => {
  const timers = jest.spyOn(globalThis, 'setTimeout');
  await send(Buffer.from('a'));
  expect(timers.mock.calls.filter(([, delay]) => delay < 0)).toEqual([]);
  timers.mockClear();
  await sleep(200);
  expect(timers).not.toHaveBeenCalled();
  timers.mockRestore();
});

test('a refused send costs the sends that are open beside it nothing', async () => {
  const values = [Buffer.alloc(2_000_000), ...Array.from({ length: 50 }, () => Buffer.from('b'))];
  const [refused, ...rest] = await Promise.allSettled(values.map(send));
  expect([refused.status, ...new Set(rest.map(({ status }) => status))]).toEqual(['rejected', 'fulfilled']);
});
