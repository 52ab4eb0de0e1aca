import { randomUUID } from 'node:crypto';
import { sendingThrough } from '../../../../fixtures/free-running/broken-on-brokers';
import { freeRunningReference } from '../../../../fixtures/free-running/reference/config';
import { runBlackBox } from '../../../../test-support/run-black-box';
import { objections } from '../../../../test-support/run-project';
import { kafkaBroker } from '../../../brokers/kafka/kafka-broker';

const reference = {
  ...freeRunningReference('kafka'),
  randomRun: { events: 200, faults: 6, longestFaultMs: 400 },
};

test('the reference passes on Kafka, with sends held, rejected, unacknowledged and oversize', async () => {
  const report = await runBlackBox({ ...reference, concurrency: 3 }, [
    'random-run',
    'order-after-retry',
    'poison',
  ]);
  expect(objections(report)).toEqual([]);
  expect(report.checks).toHaveLength(3);
});

test('the runs of two hot aggregates keep their order under faults', async () => {
  const randomRun = { events: 600, faults: 10, aggregates: 2, longestFaultMs: 400 };
  const report = await runBlackBox({ ...reference, randomRun }, ['random-run']);
  expect([objections(report), report.checks[0].status]).toEqual([[], 'passed']);
});

test('a fault finds its event in a batch in Snappy', async () => {
  const report = await runBlackBox(sendingThrough('correct/snappy-kafkajs', { kind: 'kafka' }), [
    'failed-send',
  ]);
  expect(report.checks).toMatchObject([{ status: 'passed' }]);
});

test('a promise of global order is broken by a topic with several partitions', async () => {
  const promises = { ordering: 'global' };
  const { checks } = await runBlackBox(
    { ...reference, promises, destination: { kind: 'kafka', partitions: 5 } },
    ['delivers-committed'],
  );
  expect(checks[0].findings).toMatchObject([
    { key: 'out-of-order', observed: expect.stringMatching(/partitions|overtook/) },
  ]);
});

test("someone else's topic is left alone", async () => {
  const client = await kafkaBroker.connect(process.env.OUTBOX_KAFKA_URL);
  const theirs = await client.createDestination(`outbox-test-${randomUUID()}`);
  try {
    const { problems } = await runBlackBox(
      { ...reference, destination: { kind: 'kafka', topic: theirs.topic } },
      ['burst'],
    );
    expect(problems).toEqual([expect.stringMatching(/exists already/)]);
    expect(await theirs.read()).toEqual([]);
  } finally {
    await theirs.remove();
    await client.close();
  }
});
