import { BROKEN_ON_CLUSTER } from '../../../../fixtures/free-running/broken-on-brokers';
import { shareOneCluster } from '../../../../test-support/cluster-runs';
import { testCaught } from '../../../../test-support/run-black-box';

shareOneCluster();

for (const [name, broken] of Object.entries(BROKEN_ON_CLUSTER)) testCaught(name, broken);
