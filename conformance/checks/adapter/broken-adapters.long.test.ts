import { FURTHER_CATCHES, TEXT_CATCHES } from '../../../fixtures/adapters/catches';
import { certify, complaints, fixture, testCatches } from '../../../test-support/adapter-runs';
import { shareServices } from '../../../test-support/shared-services';
import { kafka } from '../../brokers/kafka/kafka-service';

const seam = { broker: 'kafka', carries: { bytes: false, headers: false } };

shareServices(kafka);
testCatches(FURTHER_CATCHES, { broker: 'kafka' });
testCatches(TEXT_CATCHES, seam);

test('a seam of text with no headers is certified for that, and no check sends it more', async () => {
  const adapter = { ...seam, module: fixture('correct/text-seam'), credentials: true };
  const report = await certify(adapter, { profile: 'strict' });
  expect([complaints(report), report.exitCode]).toEqual([[], 0]);
  expect(report.certificates).toMatchObject([{ certified: true, scope: 'UTF-8 text only, with no headers' }]);
});
