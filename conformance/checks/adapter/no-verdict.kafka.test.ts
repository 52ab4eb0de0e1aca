import { fixture } from '../../../test-support/adapter-runs';
import { scratchProject } from '../../../test-support/scratch-project';
import { runConformance } from '../../runner/run-conformance';

const reference = fixture('reference/kafka');
const onCluster = { broker: 'kafka', module: reference, cluster: true };

function run(adapters, files = {}, only = ['adapter/waits-for-ack']) {
  // As the run's own broker would be, so that an adapter can go around the proxy.
  const reach = [new URL(process.env.OUTBOX_KAFKA_URL).host];
  return runConformance({ adapters, reach }, { directory: scratchProject(files), only });
}

test.each([
  ['a mistyped broker', [{ broker: 'kafak', module: reference }], /neither a built-in.*Did you mean "kafka"/],
  ['a broker module with no broker', [{ broker: './empty.js', module: reference }], /must export.*service/],
  ['a module with no factory', [{ broker: 'kafka', module: './empty.js' }], /a function that returns/],
  ['a factory with no adapter', [{ broker: 'kafka', module: './void.js' }], /must return \{ brokerId/],
  ['two adapters of one name', Array(2).fill({ broker: 'kafka', module: reference }), /adapter\/kafka\//],
  ['a cluster of NATS', [{ ...onCluster, broker: 'nats' }], /adapters\[0\].cluster applies only to Kafka/],
])('%s gives no verdict, and names the cause', async (_, adapters, cause) => {
  const report = await run(adapters, { 'empty.js': '', 'void.js': 'module.exports = () => {};' });
  expect([report.exitCode, report.problems.join('\n')]).toEqual([2, expect.stringMatching(cause)]);
});

test('a cluster that is given by URL is refused', async () => {
  const config = { adapters: [onCluster], services: { 'kafka-cluster': { url: 'kafka://127.0.0.1:1' } } };
  const report = await runConformance(config, { directory: scratchProject(), only: ['adapter/cluster-*'] });
  expect([report.exitCode, report.services]).toEqual([2, []]);
  expect(report.problems[0]).toMatch(/kills nodes, so it uses only a cluster that it has started/);
});

test('an adapter that goes around the proxy is neither passed nor failed', async () => {
  const { hostname: host, port } = new URL(process.env.OUTBOX_KAFKA_URL);
  const direct = `const create = require(${JSON.stringify(reference)}).default;
    module.exports = (settings) => create({ ...settings, ...${JSON.stringify({ host, port })} });`;
  const only = ['waits-for-ack', 'unreachable-at-start', 'concurrent-sends'].map((id) => `adapter/${id}`);
  const report = await run([{ broker: 'kafka', module: './direct.js' }], { 'direct.js': direct }, only);
  expect(report.checks.map(({ status }) => status)).toEqual(only.map(() => 'not-run'));
  expect(report.checks[0].reason).toMatch(/went around the fault proxy/);
  expect([report.exitCode, report.certificates[0].certified]).toEqual([2, false]);
});
