import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Kafka, logLevel } from 'kafkajs';
import { KafkaClient, startKafkaProxy } from '../../test-support/kafka-proxy';
import { eventually } from '../../test-support/outbox-database';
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

describe('on three partitions, through a proxy', () => {
  let client, destination, proxy, own;
  const put = (text, to = destination.topic) =>
    own.send({ topic: to, key: Buffer.from(text.slice(0, 3)), value: Buffer.from(text), headers: {} });
  const texts = Array.from({ length: 300 }, (_, n) => String(n).padStart(3, '0'));
  const stored = async () => (await destination.read()).map(({ value }) => String(value)).sort();
  const statuses = async (sends) => [
    ...new Set((await Promise.allSettled(sends)).map(({ status }) => status)),
  ];

  beforeEach(async () => {
    client = await KafkaClient.connect(process.env.OUTBOX_KAFKA_URL);
    destination = await client.createDestination(`outbox-test-${randomUUID()}`, 'size-limited', 3);
    proxy = await startKafkaProxy();
    own = createKafkaJsSender({ brokers: [`${proxy.host}:${proxy.port}`] });
  });
  afterEach(async () => {
    await own.close();
    await proxy.close();
    await destination.remove();
    await client.close();
  });

  test('sends of one moment share a request for each partition', async () => {
    await Promise.all(texts.map((text) => put(text)));
    expect([proxy.produceAcks, await stored()]).toEqual([[-1, -1, -1], texts]);
  });

  test('a record that is refused within a request fails alone, and no other is stored twice', async () => {
    const [refused, others] = [[put('x'.repeat(20_000))], texts.map((text) => put(text))];
    expect(await Promise.all([refused, others].map(statuses))).toEqual([['rejected'], ['fulfilled']]);
    expect(await stored()).toEqual(texts);
  });

  describe('a run', () => {
    const message = (text, more) => ({
      topic: destination.topic,
      key: Buffer.from('one'),
      value: Buffer.from(text),
      headers: {},
      ...more,
    });
    const inTheirOrder = async () => (await destination.read()).map(({ value }) => String(value));

    test('is one request', async () => {
      expect(await own.send.inOrder(texts.map((text) => message(text)))).toBe(300);
      expect([proxy.produceAcks, await inTheirOrder()]).toEqual([[-1], texts]);
    });

    test.each([
      ['is refused', () => ({ value: Buffer.alloc(20_000) })],
      ['has another key', () => ({ key: Buffer.from('two') })],
      ['has another topic', () => ({ topic: `${destination.topic}-other` })],
    ])('stores nothing from a message on that %s, and says how far it got', async (_, odd) => {
      const count = await own.send.inOrder(
        texts.slice(0, 10).map((text, n) => message(text, n === 5 && odd())),
      );
      expect([count, await inTheirOrder()]).toEqual([5, texts.slice(0, 5)]);
    });

    test('whose first message is refused rejects, and stores nothing', async () => {
      await expect(own.send.inOrder([message('x'.repeat(20_000)), message('a')])).rejects.toThrow();
      expect(await inTheirOrder()).toEqual([]);
    });
  });

  test('sends to missing topics fail no send beside them', async () => {
    const lost = (name) => texts.slice(0, 50).map((text) => put(text, `${destination.topic}-${name}`));
    const sends = [lost('a'), texts.map((text) => put(text)), lost('b'), lost('c')];
    expect(await Promise.all(sends.map(statuses))).toEqual([
      ['rejected'],
      ['fulfilled'],
      ['rejected'],
      ['rejected'],
    ]);
    expect(await stored()).toEqual(texts);
  });

  test('a look-up of a missing topic that is cut fails no later send', async () => {
    await put('before');
    const fault = proxy.holdReplies('missing');
    const lookingUp = statuses([put('lost', `${destination.topic}-missing`)]);
    await eventually('the look-up', () => fault.bytes > 0);
    proxy.cut();
    expect(await lookingUp).toEqual(['rejected']);
    proxy.restore();
    await put('later');
    expect(await stored()).toEqual(['before', 'later']);
  });
});
