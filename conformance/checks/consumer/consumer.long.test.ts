import { MORE_BROKEN_CONSUMERS } from '../../../fixtures/inboxes/broken';
import { consumerOf } from '../../../fixtures/inboxes/config';
import { soakOf } from '../../../fixtures/inboxes/soak';
import { harmsOf, runConsumer, runToEffect, testCaught } from '../../../test-support/run-consumer';
import { objections } from '../../../test-support/run-project';
import { shareServices } from '../../../test-support/shared-services';
import { GroupClient } from '../../brokers/kafka/group-client';
import { kafka } from '../../brokers/kafka/kafka-service';
import { PostgresProxy } from '../../faults/postgres/postgres-proxy';
import { postgres } from '../../services/postgres';
import { CONSUMER_CHECKS } from './scenarios';

shareServices(postgres, kafka);

test.each([
  ['reference', {}],
  ['one-statement', {}],
  ['commits-every-hundred', {}],
  ['stores-then-applies-in-sequence', { ordering: 'sequence' }],
])('correct: %s', async (design, promises) => {
  const report = await runConsumer(consumerOf(design, promises));
  expect([objections(report), report.checks.length]).toEqual([[], CONSUMER_CHECKS.length]);
  expect(report.checks.at(-1).sweep.points.at(-1).cells).toEqual(Array(5).fill('passed'));
});

test('a consumer may set aside the event whose data the database refuses', async () => {
  const { checks } = await runConsumer(consumerOf('sets-bad-data-aside'), {
    only: ['consumer/kinds-of-error'],
  });
  expect(checks).toMatchObject([{ status: 'passed', summary: expect.stringContaining('1 may have none') }]);
});

describe('broken', () => testCaught(MORE_BROKEN_CONSUMERS));

test('an inbox alone does not keep the promise of a sequence', async () => {
  const consumer = consumerOf('reference', { ordering: 'sequence' });
  const { checks } = await runConsumer(consumer, { only: ['consumer/overtaking-on-tie'] });
  expect(harmsOf(checks[0])).toMatch(/order of \{\{sequence\}\} \| out of order: second .* overtook first/);
});

test('a short soak, with a leader killed, leaves one effect for each event', async () => {
  const report = await runToEffect(soakOf({ events: 200, faults: 7, longestFaultMs: 300 }), { seed: 1 });
  expect(objections(report)).toEqual([]);
  expect(report.checks[0].summary).toMatch(/1 kill-leader.* events had \d{3} effects/);
});

test.each([
  [{ effects: 'SELECT id FROM shipment ORDER BY id' }, 'must give a column named event_id. It gives: id.'],
  [
    { effects: 'SELECT event_id FROM shipments ORDER BY id' },
    'consumer.effects failed: relation "shipments"',
  ],
  [{ message: { value: { id: '{{eventId}}' } } }, /listed no event of partition 0, 1, 2.*cannot be read/s],
  [
    { command: [process.execPath, '-e', 'console.error("no such flag"); process.exit(3)'] },
    /code 3.*no such flag/s,
  ],
  [
    { command: [process.execPath, '-e', 'setTimeout(() => {}, 6e4)'], startTimeoutMs: 2000 },
    'did not read from',
  ],
])('a consumer with %j gets no verdict, and is told why once', async (changes, words) => {
  const report = await runConsumer({ ...consumerOf('reference', { recoveryMs: 2_000 }), ...changes });
  expect([report.exitCode, report.problems]).toEqual([2, [expect.any(String)]]);
  expect(report.problems[0]).toMatch(words);
});

describe('with a fault disarmed', () => {
  afterEach(() => jest.restoreAllMocks());

  test.each([
    [
      PostgresProxy.prototype,
      'intercept',
      () => () => undefined,
      [
        'offset-after-effect',
        'stop-in-flight',
        'failed-writes',
        'kill-while-failing',
        'kinds-of-error',
        'two-instances-at-once',
        'sweep',
      ],
    ],
    [GroupClient.prototype, 'evict', () => Promise.resolve(), ['two-instances-at-once']],
  ])('no check passes without it (%#)', async (owner, method, standIn, names) => {
    jest.spyOn(owner, method).mockImplementation(standIn);
    const only = names.map((name) => `consumer/${name}`);
    const { checks } = await runConsumer(consumerOf('reference', { recoveryMs: 3_000 }), { only });
    expect(checks.map(({ status }) => status)).toEqual(names.map(() => 'not-run'));
  });
});
