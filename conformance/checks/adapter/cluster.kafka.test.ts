import { certify, findingsText, fixture } from '../../../test-support/adapter-runs';
import { needsPrograms } from '../../../test-support/needs';
import { runConformance } from '../../runner/run-conformance';
import { packageFile } from '../../support/package-file';

const reference = { name: 'reference', broker: 'kafka', module: fixture('reference/kafka') };

// `cluster.long.test.ts` has every check.
needsPrograms('java', 'mvn')('on three nodes', () => {
  test('a leader that is cut off loses what acks=1 had acknowledged, and nothing of the reference', async () => {
    const weak = { name: 'weak', broker: 'kafka', module: fixture('broken/kafka'), env: { FLAW: 'acks=1' } };
    const { checks, services } = await runConformance(
      { adapters: [reference, weak].map((adapter) => ({ ...adapter, cluster: true })) },
      { directory: packageFile(), only: ['adapter/cluster-node-cut-off'], profile: 'strict' },
    );
    expect(checks).toMatchObject([
      { status: 'passed', faults: [{ kind: 'cut', strikes: 1 }] },
      { status: 'failed' },
    ]);
    expect(findingsText(checks[1])).toMatch(/order-\d#\d+.* resolved, and the destination does not have/);
    expect(services.map(({ name }) => name)).toEqual(['kafka-cluster']);
  }, 600_000);
});

test('a config that does not ask for the cluster starts none, and owes none of its checks', async () => {
  const { checks, services, certificates } = await certify(reference, {
    only: ['adapter/cluster-*', 'adapter/order'],
  });
  expect([checks.map(({ id }) => id), services.map(({ name }) => name)]).toEqual([
    ['adapter/reference/order'],
    ['kafka'],
  ]);
  expect(certificates[0].unproven.filter(({ id }) => /cluster|failover/.test(id))).toMatchObject([
    { id: 'failover' },
  ]);
});

test.each([
  [
    { adapters: [{ ...reference, broker: 'nats', cluster: true }] },
    /adapters\[0\].cluster applies only to Kafka/,
  ],
  [
    {
      adapters: [{ ...reference, cluster: true }],
      services: { 'kafka-cluster': { url: 'kafka://127.0.0.1:1' } },
    },
    /kills nodes, so it uses only a cluster that it has started/,
  ],
])('refuses a cluster that it cannot have (%#)', async (config, problem) => {
  const report = await runConformance(config, { directory: packageFile(), only: ['adapter/cluster-*'] });
  expect([report.exitCode, report.services, report.problems[0]]).toEqual([
    2,
    [],
    expect.stringMatching(problem),
  ]);
});
