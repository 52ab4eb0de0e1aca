import { certify, fixture } from '../../../test-support/adapter-runs';
import { shareOneCluster } from '../../../test-support/cluster-runs';
import { needsPrograms } from '../../../test-support/needs';

const reference = { name: 'reference', broker: 'kafka', module: fixture('reference/kafka') };

// `cluster.long.test.ts` takes the reference and the broken adapters through every check.
needsPrograms('java', 'mvn')('on three nodes', () => {
  shareOneCluster();

  test('a leader that is cut off loses nothing of the reference', async () => {
    const only = ['adapter/cluster-node-cut-off'];
    const { checks } = await certify({ ...reference, cluster: true }, { only, profile: 'strict' });
    expect(checks).toMatchObject([{ status: 'passed', faults: [{ kind: 'cut', strikes: 1 }] }]);
  }, 600_000);
});

test('a config that does not ask for the cluster starts none, and owes none of its checks', async () => {
  const only = ['adapter/{cluster-*,order}'];
  const { checks, services, certificates } = await certify(reference, { only });
  expect([checks, services]).toMatchObject([[{ id: 'adapter/reference/order' }], [{ name: 'kafka' }]]);
  const owed = certificates[0].unproven.filter(({ id }) => /cluster|failover/.test(id));
  expect(owed).toMatchObject([{ id: 'failover' }]);
});
