import { docPage } from '../../../test-support/doc-blocks';
import * as inspector from '../../brokers/kafka/topic-inspector';
import { TOPICS_ENTRY } from '../../cli/init-skeletons';
import { planRun } from '../../runner/plan';
import { runConformance } from '../../runner/run-conformance';
import { SUITES } from '../../suites';
import { topicsSuite } from './suite';

jest.mock('../../brokers/kafka/topic-inspector');

const project = { directory: __dirname, configFile: 'config' };
const SECRET = 'hunter2-hunter2';
const topics = {
  brokers: ['127.0.0.1:1'],
  sasl: { mechanism: 'plain', username: 'api-key-1', password: SECRET },
  expect: [{ name: 'orders' }],
};

test("the page's config and that of init are valid, with no secret set", () => {
  const page = JSON.parse(/```json\n(.*?)```/s.exec(docPage('topics.md'))[1]);
  for (const config of [page, TOPICS_ENTRY])
    expect(planRun(config, project, SUITES).checks.map(({ id }) => id)).toContain('topics/orders/retention');
  expect(topicsSuite.isReportedAs('topics/retention', 'topics/orders/retention')).toBe(true);
});

test.each([
  [{ brokers: [`user:${SECRET}@host:9092`] }, 'brokers[0] must be one host:port'],
  [{ tls: { keyFile: SECRET } }, 'both "certFile" and "keyFile"'],
  [{ tls: { certFile: SECRET, keyFile: SECRET } }, 'tls.certFile must be the path of a file'],
  [{ sasl: { mechanism: 'plain', password: SECRET } }, 'exactly one of "username" and "usernameEnv"'],
  [{ sasl: { mechanism: 'oauthbearer', password: SECRET } }, 'needs "tokenEnv"'],
  [{ sasl: { ...topics.sasl, extensions: {} } }, 'only for oauthbearer'],
  [{ sasl: { mechanism: 'oauthbearer', extensions: { a: `\x01${SECRET}` } } }, 'printable ASCII'],
  [{ expect: [{ name: 'a' }, { name: 'a' }] }, 'would both report topics/a/exists'],
])('%j is refused, and not quoted', async (changes, words) => {
  const { problems } = await runConformance({ topics: { ...topics, ...changes } }, project);
  expect(problems).toEqual([expect.stringContaining(words)]);
  expect(problems[0]).not.toContain(SECRET);
});

test.each([
  [`api-key-1 may not use ${SECRET}`, '*** may not use ***'],
  [`bad token ${Buffer.from(`\0api-key-1\0${SECRET}`).toString('base64')}`, 'Its error is withheld'],
])('a broker that says "%s" is not quoted', async (said, shown) => {
  inspector.inspectTopics.mockRejectedValue(new Error(said));
  expect((await runConformance({ topics }, project)).problems).toEqual([expect.stringContaining(shown)]);
});

test('a setting that a managed service hides is not run', async () => {
  const settings = { value: { 'min.insync.replicas': '2', 'unclean.leader.election.enable': null } };
  inspector.inspectTopics.mockResolvedValue(new Map([['orders', { replicas: { value: [3, 3] }, settings }]]));
  const { checks } = await runConformance({ topics }, project);
  expect(checks.map(({ status }) => status).join()).toMatch(/^(passed,){3}(not-run,?){4}$/);
});

test.each([
  [3, 'delete', []],
  [1, 'compact', ['replication', 'min-in-sync', 'cleanup-policy']],
])("with Redpanda's defaults, %d replicas and the policy %s fail %j", async (replicas, policy, failed) => {
  const value = {
    'cleanup.policy': policy,
    'max.message.bytes': '1048576',
    'redpanda.remote.delete': 'true',
    'retention.bytes': '-1',
    'retention.ms': '604800000',
    'segment.bytes': '134217728',
  };
  const facts = { replicas: { value: [replicas] }, settings: { value } };
  inspector.inspectTopics.mockResolvedValue(new Map([['orders', facts]]));
  const { checks } = await runConformance({ topics }, project);
  const rest = checks.filter(({ status }) => status !== 'passed').map(({ id, status }) => `${id} ${status}`);
  expect(rest).toEqual(failed.map((id) => `topics/orders/${id} failed`));
});
