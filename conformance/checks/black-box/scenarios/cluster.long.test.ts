import { BROKEN_ON_CLUSTER } from '../../../../fixtures/free-running/broken-on-brokers';
import { freeRunningReference } from '../../../../fixtures/free-running/reference/config';
import { shareOneCluster } from '../../../../test-support/cluster-runs';
import { runBlackBox, testCaught } from '../../../../test-support/run-black-box';
import { objections } from '../../../../test-support/run-project';
import { shareServices } from '../../../../test-support/shared-services';
import { postgres } from '../../../services/postgres';

shareOneCluster();
shareServices(postgres);

test('the reference passes on three nodes, with leader kills in its random run', async () => {
  const report = await runBlackBox(freeRunningReference('kafka', true), ['cluster-*', 'random-run']);
  expect([objections(report), report.checks.length]).toEqual([[], 7]);
  expect(report.checks[0].summary).toMatch(/[12] kill-leader/);
});

for (const [name, broken] of Object.entries(BROKEN_ON_CLUSTER)) testCaught(name, broken);
