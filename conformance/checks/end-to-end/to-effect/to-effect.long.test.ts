import { freeRunningReference } from '../../../../fixtures/free-running/reference/config';
import { consumerOf } from '../../../../fixtures/inboxes/config';
import { findingsOf, fixtureDriver } from '../../../../test-support/relay-fixtures';
import { runToEffect } from '../../../../test-support/run-consumer';
import { objections } from '../../../../test-support/run-project';
import { shareServices } from '../../../../test-support/shared-services';
import { kafka } from '../../../brokers/kafka/kafka-service';
import { postgres } from '../../../services/postgres';

shareServices(postgres, kafka);

const blackBox = { ...freeRunningReference('kafka'), randomRun: { events: 200, faults: 6 } };

test('on one broker, the reference inbox passes behind a black box', async () => {
  const report = await runToEffect({ blackBox, consumer: consumerOf('reference') });
  expect([objections(report), report.checks.length]).toEqual([[], 1]);
});

test("a black box's repeats are caught in a consumer with no inbox", async () => {
  const { checks } = await runToEffect({ blackBox, consumer: consumerOf('no-inbox') });
  expect(findingsOf(checks[0])).toMatch(/no second effect of an event \| .* has \d effects/);
});

test("a relay's rolled-back event is caught by its effect", async () => {
  const relay = fixtureDriver('broken', { BROKEN_RELAY: 'appends-on-its-own-connection' });
  const { checks } = await runToEffect({ relay, consumer: consumerOf('reference') });
  expect(findingsOf(checks[0])).toContain('no effect without an event');
});

test("the consumer's payload reaches it through a relay, and restores the order of a tie", async () => {
  const consumer = consumerOf('stores-then-applies-in-sequence', { ordering: 'sequence' });
  const report = await runToEffect({ relay: fixtureDriver('reference'), consumer });
  expect([objections(report), report.checks.length]).toEqual([[], 1]);
});
