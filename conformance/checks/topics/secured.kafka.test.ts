import { readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { AclOperationTypes, AclPermissionTypes, AclResourceTypes, ResourcePatternTypes } from 'kafkajs';
import { BROKEN_TOPICS, CORRECT_TOPICS, ONE_NODE } from '../../../fixtures/topics/broken';
import { testEveryCheckHasABrokenSubject } from '../../../test-support/broken-subjects';
import { needsPrograms } from '../../../test-support/needs';
import { findingsOf, notPassed } from '../../../test-support/relay-fixtures';
import * as secured from '../../../test-support/secured-kafka';
import { read, scratchProject } from '../../../test-support/scratch-project';
import { cli } from '../../../test-support/skeleton';
import { kafkaAt } from '../../brokers/kafka/kafka-client';
import { encodingOf } from '../../harness/encoding-of';
import { runConformance } from '../../runner/run-conformance';
import { waitUntil } from '../../support/waiting';
import { TOPIC_CHECKS } from './checks';

const { PASSWORD, KEY_PASSPHRASE } = secured;
const [PLAIN] = Object.keys(CORRECT_TOPICS);
const ALL = {
  ...CORRECT_TOPICS,
  ...Object.fromEntries(Object.entries(BROKEN_TOPICS).map(([name, { subject }]) => [name, subject])),
};
const declare = (...names) => names.map((name) => ({ name, ...ALL[name].declared }));
const asUser = (username, mechanism = 'plain', password = PASSWORD) => ({ mechanism, username, password });

testEveryCheckHasABrokenSubject(TOPIC_CHECKS, BROKEN_TOPICS);

const withItsTools = needsPrograms('java', 'mvn', 'openssl');

withItsTools('on a broker with TLS, SASL and ACLs', () => {
  const directory = scratchProject();
  let broker, admin;
  const configOf = (changes = {}) => ({
    topics: {
      brokers: [`127.0.0.1:${broker.ports.sasl}`],
      tls: { caFile: 'broker.pem', servername: 'localhost' },
      sasl: asUser('auditor'),
      defaults: ONE_NODE,
      expect: declare(PLAIN),
      timeoutMs: 60_000,
      ...changes,
    },
  });
  const run = (changes) => runConformance(configOf(changes), { directory });

  async function tapped(changes) {
    const tap = await secured.startWiretap(broker.ports.sasl, broker.identity);
    const report = await run({ brokers: [`127.0.0.1:${tap.port}`], ...changes }).finally(tap.close);
    return { report, requests: tap.requests };
  }

  beforeAll(async () => {
    broker = await secured.startSecuredKafka(directory, ['auditor', 'lister', 'stranger']);
    admin = kafkaAt(broker.url).admin();
    await admin.connect();
    const topics = Object.entries(ALL).flatMap(([topic, { settings }]) => {
      const configEntries = Object.entries(settings ?? {}).map(([name, value]) => ({ name, value }));
      return settings ? { topic, numPartitions: 2, configEntries } : [];
    });
    await admin.createTopics({ topics, waitForLeaders: false, timeout: 60_000 });
    const grant = (user, operation) => ({
      resourceType: AclResourceTypes.TOPIC,
      resourceName: '*',
      resourcePatternType: ResourcePatternTypes.LITERAL,
      principal: `User:${user}`,
      host: '*',
      operation: AclOperationTypes[operation],
      permissionType: AclPermissionTypes.ALLOW,
    });
    await admin.createAcls({
      acl: [grant('lister', 'DESCRIBE'), grant('auditor', 'DESCRIBE'), grant('auditor', 'DESCRIBE_CONFIGS')],
    });
    const passes = async () => (await run({})).exitCode === 0;
    await waitUntil('the rights to apply', passes, { timeoutMs: 60_000, intervalMs: 200 });
  }, 300_000);

  afterAll(async () => {
    await admin?.disconnect();
    await broker?.stop();
  });

  test('sound topics pass with only the two rights, and no service is started', async () => {
    const report = await run({ expect: declare(...Object.keys(CORRECT_TOPICS)) });
    expect([notPassed(report), report.exitCode, report.services]).toEqual([{}, 0, []]);
    expect(report.checks).toHaveLength(Object.keys(CORRECT_TOPICS).length * TOPIC_CHECKS.length);
  });

  test.each(Object.entries(BROKEN_TOPICS))('%s fails one check alone', async (name, { check, words }) => {
    const { checks, exitCode } = await run({ expect: declare(name) });
    const failed = checks.filter(({ status }) => status === 'failed');
    expect([failed.map(({ id }) => id), exitCode]).toEqual([[check.replace('/', `/${name}/`)], 1]);
    expect(findingsOf(failed[0])).toContain(words);
  });

  test('on the wire it only describes, even as a user who may create topics', async () => {
    const before = (await admin.listTopics()).sort();
    const everything = declare(...Object.keys(ALL));
    const { report, requests } = await tapped({ sasl: asUser('root'), expect: everything });
    expect(report.problems).toEqual([]);

    const names = {
      3: 'Metadata',
      17: 'SaslHandshake',
      18: 'ApiVersions',
      32: 'DescribeConfigs',
      36: 'SaslAuthenticate',
    };
    const sent = (name) => requests.filter((frame) => names[frame.readInt16BE(4)] === name);
    expect(sent(undefined)).toEqual([]);
    // The run's every answer came through the tap. In versions 4 to 7, the last byte allows creation.
    expect(sent('DescribeConfigs')).toHaveLength(everything.length);
    expect(sent('Metadata').map((frame) => [frame.readInt16BE(6), frame.at(-1)])).toEqual(
      everything.map(() => [6, 0]),
    );

    // An ordinary client's question does create a topic here, and any earlier creation would be through by then.
    const producer = kafkaAt(broker.url).producer({ createPartitioner: () => () => 0 });
    await producer.connect();
    await producer
      .send({ topic: 'unheard-of', messages: [{ value: '' }] })
      .finally(() => producer.disconnect());
    expect((await admin.listTopics()).sort()).toEqual([...before, 'unheard-of'].sort());
  });

  test('a setting that it may not read is not run, and leaves no verdict', async () => {
    const { checks, exitCode } = await run({ sasl: asUser('lister') });
    expect(checks.map(({ status }) => status).join()).toMatch(/^(passed,){3}(not-run,?){5}$/);
    expect([exitCode, checks.at(-1).reason]).toEqual([
      2,
      expect.stringContaining('Allow the login DescribeConfigs'),
    ]);
  });

  test('a topic that it may not see is neither missing nor there', async () => {
    const { checks } = await run({ sasl: asUser('stranger'), expect: declare(PLAIN, 'missing') });
    expect([...new Set(checks.map(({ status }) => status))]).toEqual(['not-run']);
  });

  test.each(['scram-sha-256', 'scram-sha-512'])('logs in with %s', async (mechanism) => {
    expect(await run({ sasl: asUser('auditor', mechanism) })).toMatchObject({ problems: [], exitCode: 0 });
  });

  test("a token goes with Confluent's extensions", async () => {
    process.env.TOPICS_TOKEN = secured.unsignedToken('auditor');
    const extensions = { logicalCluster: 'lkc-1', identityPoolId: 'pool-2' };
    const sasl = { mechanism: 'oauthbearer', tokenEnv: 'TOPICS_TOKEN', extensions };
    const { report, requests } = await tapped({ sasl });
    expect(report.exitCode).toBe(0);
    expect(requests.join()).toContain('\x01logicalCluster=lkc-1\x01identityPoolId=pool-2\x01\x01');
  });

  test('tries the next broker when one is away', async () => {
    const away = await secured.startWiretap(0, broker.identity);
    away.close();
    const brokers = [away.port, broker.ports.sasl].map((port) => `127.0.0.1:${port}`);
    expect(await run({ brokers })).toMatchObject({ problems: [], exitCode: 0 });
  });

  test.each([
    [{ tls: true }, 'topics.tls.caFile'],
    [{ tls: { caFile: 'broker.pem' } }, 'topics.tls.servername'],
    [{ tls: false }, 'See that the listener is SASL_PLAINTEXT'],
    [{ sasl: undefined }, 'See that the listener is SSL'],
  ])('with %j there is no verdict, and a hint', async (changes, hint) => {
    expect(await run(changes)).toMatchObject({ exitCode: 2, problems: [expect.stringContaining(hint)] });
  });

  describe('no credential is in the output or a report', () => {
    const token = secured.unsignedToken('auditor');
    const secrets = {
      GOOD: PASSWORD,
      BAD: 'wrong-55d1-horse',
      PHRASE: KEY_PASSPHRASE,
      TOKEN: token,
      NAME: 'auditor',
    };
    const byVariable = (passwordEnv, mechanism) => () => ({
      sasl: { mechanism, usernameEnv: 'NAME', passwordEnv },
    });
    const small = () => ({ expect: declare('small') });
    const mutual = (passphraseEnv) => () => ({
      brokers: [`127.0.0.1:${broker.ports.mutual}`],
      sasl: undefined,
      tls: { ...configOf().topics.tls, certFile: 'client.pem', keyFile: 'client.key', passphraseEnv },
    });

    test.each([
      ['a password in the config', 'run', small, 1, 'FAILED topics/small/size-limit'],
      ['a wrong password', 'run', byVariable('BAD', 'scram-sha-512'), 2, 'Authentication failed'],
      ['a password as a variable', 'run', byVariable(PASSWORD, 'plain'), 2, 'a variable that is set'],
      ['a token', 'run', () => ({ sasl: { mechanism: 'oauthbearer', tokenEnv: 'TOKEN' } }), 0, 'PASSED'],
      ["a client's key", 'doctor', mutual('PHRASE'), 0, 'shows the settings of 1 of 1 topics'],
      ['a wrong passphrase', 'doctor', mutual('BAD'), 2, 'PROBLEM  topics'],
    ])('with %s', (_name, command, changes, exitCode, words) => {
      const [config, out] = [path.join(directory, 'config.json'), scratchProject()];
      writeFileSync(config, JSON.stringify(configOf(changes())));
      const args = [command, '--config', config, ...(command === 'run' ? ['--out', out] : [])];
      const { status, stdout, stderr } = cli(args, directory, { ...secrets, KAFKAJS_LOG_LEVEL: 'debug' });
      expect([status, stdout + stderr]).toEqual([exitCode, expect.stringContaining(words)]);
      const all = [stdout, stderr, ...readdirSync(out).map((file) => read(out, file))].join('\n');
      expect(Object.values(secrets).filter((secret) => encodingOf(secret, all))).toEqual([]);
    });
  });
});
