import { CLUSTER_CATCHES } from '../../../fixtures/adapters/catches';
import { certify, complaints, fixture, testCatches } from '../../../test-support/adapter-runs';
import { shareOneCluster } from '../../../test-support/cluster-runs';
import { KafkaCluster } from '../../brokers/kafka/cluster/kafka-cluster';

shareOneCluster();

const onCluster = (module, more) => ({ broker: 'kafka', cluster: true, module: fixture(module), ...more });
const ids = (claims) => claims.map(({ id }) => id);

test('the reference adapter is certified, with failover proven', async () => {
  const report = await certify(onCluster('reference/kafka', { credentials: true }), { profile: 'strict' });
  const [{ certified, proven, unproven }] = report.certificates;
  expect([complaints(report), certified]).toEqual([[], true]);
  expect([ids(proven).includes('failover'), ids(unproven).includes('failover')]).toEqual([true, false]);
});

test('the kafkajs adapter behind the broken ones passes when left alone', async () => {
  const report = await certify(onCluster('correct/plain-kafkajs'), {
    only: ['adapter/cluster-*'],
    profile: 'strict',
  });
  expect([complaints(report), report.checks.length]).toEqual([[], 6]);
});

// An adapter that has stalled is waited for in proportion to this.
testCatches(CLUSTER_CATCHES, { broker: 'kafka', cluster: true, timeoutMs: 500 }, 'r0');

test.each([
  ['end', 'leader-kill'],
  ['cutOff', 'node-cut-off'],
])('when the cluster\'s "%s" does nothing, %s is not run', async (method, name) => {
  const disarmed = jest.spyOn(KafkaCluster.prototype, method).mockResolvedValue(undefined);
  const { checks } = await certify(onCluster('reference/kafka'), {
    only: [`adapter/cluster-${name}`],
  }).finally(() => disarmed.mockRestore());
  expect(checks).toMatchObject([{ status: 'not-run', reason: expect.stringMatching(/never struck/) }]);
});
