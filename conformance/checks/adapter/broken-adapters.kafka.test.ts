import { KAFKAJS_FLAWS } from '../../../fixtures/adapters/broken/kafkajs';
import { CATCHES } from '../../../fixtures/adapters/catches';
import { certify, complaints, fixture, testCatches } from '../../../test-support/adapter-runs';

testCatches('kafka');

test.concurrent(
  'the kafkajs adapter behind several of these passes the same checks when left alone',
  async () => {
    const only = Object.values(CATCHES.kafka)
      .filter(({ subject }) => subject in KAFKAJS_FLAWS)
      .map(({ check }) => check);
    const report = await certify(
      { broker: 'kafka', module: fixture('correct/plain-kafkajs') },
      { only, profile: 'strict' },
    );
    expect([complaints(report), report.checks.length]).toEqual([[], new Set(only).size]);
  },
);
