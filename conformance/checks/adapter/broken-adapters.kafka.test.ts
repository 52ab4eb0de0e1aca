import { KAFKAJS_FLAWS } from '../../../fixtures/adapters/broken/kafkajs';
import { CATCHES, FIRST_CATCHES, HARMS } from '../../../fixtures/adapters/catches';
import { certify, complaints, fixture, testCatches } from '../../../test-support/adapter-runs';

testCatches(FIRST_CATCHES, { broker: 'kafka' });
testCatches(HARMS, { broker: 'kafka' }, 'r0');

test.concurrent('the kafkajs adapter behind several of these passes when left alone', async () => {
  const only = Object.values(CATCHES.kafka).flatMap(({ subject, check }) =>
    subject in KAFKAJS_FLAWS ? check : [],
  );
  const adapter = { broker: 'kafka', module: fixture('correct/plain-kafkajs') };
  const report = await certify(adapter, { only, profile: 'strict' });
  expect([complaints(report), report.checks.length]).toEqual([[], new Set(only).size]);
});
