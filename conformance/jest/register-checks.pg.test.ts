import { docBlocks } from '../../test-support/doc-blocks';
import { installedProject, read } from '../../test-support/scratch-project';
import { node } from '../../test-support/skeleton';
import { acceptsConnections } from '../services/local/ports';
import { packageFile } from '../support/package-file';

const REFERENCE = packageFile('dist', 'fixtures', 'relays', 'reference', 'driver.js');
const TIES = 'r0/timestamp-ties';
const example = (file) => docBlocks('ci.md', 'js').find((block) => block.startsWith(`// ${file}\n`));
const testFile = (options) =>
  `require('outbox-conformance/jest').registerChecks(${JSON.stringify(options)});`;
/** A config whose relay is the reference driver, with `methods` (source text) laid over it. */
const driverWith = (methods) => ({
  'outbox-conformance.config.json': { relay: { module: './driver.js' } },
  'driver.js': `const create = require(${JSON.stringify(REFERENCE)}).default;
    module.exports = async (suite) => { const driver = await create(suite); return { ...driver, ${methods} }; };`,
});

function runJest(files, args = [], env = {}) {
  const directory = installedProject({
    'outbox-conformance.config.json': { relay: { module: REFERENCE } },
    ...files,
  });
  // Through the link the package is outside node_modules, where Jest would spend its time on Babel.
  const jest = [require.resolve('jest/bin/jest'), '--json', '--transform={}', '--no-cache', ...args];
  const { status, stdout, stderr } = node(jest, directory, env);
  const tests = JSON.parse(stdout).testResults.flatMap(({ assertionResults }) => assertionResults);
  const begun = tests.filter((one) => one.status !== 'pending');
  const ran = Object.fromEntries(begun.map((one) => [one.title, one.status]));
  const reportIn = (out) => JSON.parse(read(directory, out, 'report.json'));
  return { status, stderr, ran, registered: tests.length, directory, reportIn };
}

test('every check is a test, and -t starts only the subjects of those it selects', () => {
  const config = {
    relay: { module: REFERENCE },
    adapters: [{ name: 'a', broker: 'kafka', command: ['false'] }],
  };
  const files = { 'outbox.test.js': example('outbox.test.js'), 'outbox-conformance.config.json': config };
  const env = { OUTBOX_KAFKA_URL: 'not a URL' };
  const { status, ran, registered } = runJest(files, ['-t', TIES], env);
  expect({ status, ran }).toEqual({ status: 0, ran: { [TIES]: 'passed' } });
  expect(registered).toBeGreaterThan(30);
});

test('a drift and a check that could not run are both red, even under fake timers and mocks', () => {
  const { status, stderr, ran } = runJest({
    'a.test.js': `jest.useFakeTimers(); jest.mock('pg', () => ({}), { virtual: true }); ${testFile({ only: [TIES, 'relay/report-after-commit'] })}`,
    ...driverWith('hello: async (params) => ({ ...(await driver.hello(params)), capabilities: [] })'),
    'outbox-conformance.baseline.json': {
      formatVersion: 1,
      traits: { [TIES]: { value: 'gated', reason: 'ours' } },
    },
  });
  expect([status, ran]).toEqual([1, { [TIES]: 'failed', 'relay/report-after-commit': 'failed' }]);
  expect(stderr).toContain(`DRIFTED ${TIES}`);
  expect(/Fix +The behaviour changed.*/.exec(stderr)[0].match(/--update-baseline/g)).toHaveLength(1);
  expect(stderr).toContain('NOT RUN relay/report-after-commit');
});

test('a failure stays red under jest.retryTimes, although a second try would pass', () => {
  const only = 'relay/rolled-back-event-is-not-sent';
  const failFirstRollback = `append(params) {
    if (params.end !== 'rollback' || require('fs').existsSync('failed once')) return driver.append(params);
    require('fs').writeFileSync('failed once', '');
    throw new Error('lost a race');
  }`;
  const { status, ran, reportIn } = runJest({
    'a.test.js': `jest.retryTimes(1); ${testFile({ only, out: 'out' })}`,
    ...driverWith(failFirstRollback),
  });
  expect({ status, ran }).toEqual({ status: 1, ran: { [only]: 'failed' } });
  expect(reportIn('out').verdict).toBe('failed');
});

test('when -t matches no check, the reports say so and give no verdict', () => {
  const { ran, reportIn } = runJest({ 'a.test.js': testFile({ out: 'out' }) }, ['-t', 'another test']);
  expect(ran).toEqual({});
  expect(reportIn('out')).toMatchObject({
    verdict: 'no-verdict',
    problems: [expect.stringContaining('-t matched')],
  });
});

test('a stale baseline, a bad config and a bad option each fail their file', () => {
  const { status, stderr } = runJest(
    {
      'stale.test.js': testFile({ only: TIES }),
      'config.test.js': testFile({ config: { rellay: {} } }),
      'option.test.js': testFile({ profil: 'strict' }),
      'outbox-conformance.baseline.json': { formatVersion: 1, waived: [{ check: TIES, reason: 'old' }] },
    },
    ['--runInBand'],
  );
  expect(status).toBe(1);
  for (const text of ['3 failed, 3 total', 'no longer fails', 'mean "relay"?', 'mean "profile"?'])
    expect(stderr).toContain(text);
});

test('workers share one PostgreSQL, which is gone when Jest ends', () => {
  const env = { OUTBOX_POSTGRES_URL: '', OUTBOX_CONTAINERS: 'off' };
  const noteServer = `require('fs').appendFileSync('servers', new URL(params.databaseUrl).port + ' ')`;
  const { status, ran, directory, reportIn } = runJest(
    {
      ...Object.fromEntries(
        ['traits.test.js', 'rules.test.js', 'jest.config.cjs'].map((file) => [file, example(file)]),
      ),
      ...driverWith(`start: (params) => (${noteServer}, driver.start(params))`),
    },
    ['--maxWorkers=2', '-t', `${TIES}|relay/report-after-commit$`],
    env,
  );
  expect([status, ran]).toEqual([0, { [TIES]: 'passed', 'relay/report-after-commit': 'passed' }]);
  const ports = read(directory, 'servers').trim().split(' ');
  expect(ports.length).toBeGreaterThan(1);
  expect(new Set(ports).size).toBe(1);
  expect(reportIn('reports/traits')).toMatchObject({
    checks: [{ id: TIES }],
    services: [{ name: 'postgres', source: 'local' }],
  });
  return expect(acceptsConnections(Number(ports[0]))).resolves.toBe(false);
});
