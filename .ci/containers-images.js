// Run by .ci/containers. The image is the help desk with a fixed port, no shell, and a user that is not root.
const assert = require('node:assert/strict');
const { execFileSync, spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { createServer } = require('node:http');
const path = require('node:path');
const { after, before, test } = require('node:test');
const { buildSync } = require('esbuild');
const { TemporaryDirectory } = require('../dist/conformance/services/local');
const { waitUntil } = require('../dist/conformance/support/waiting');
const { blackBox } = require('../fixtures/free-running/help-desk/outbox-conformance.config.json');
const { holdService } = require('jiti').createJiti(__filename)('../test-support/held-service.ts');

const IMAGE = 'offline/help-desk:latest';
const work = new TemporaryDirectory('images').path;
const docker = (...args) => execFileSync('docker', args, { encoding: 'utf8' });
const leftovers = () => docker('ps', '--all', '--quiet') + docker('volume', 'ls', '--quiet');
const atFirst = leftovers();

const entryPoints = ['dist/fixtures/free-running/help-desk/lookout.js'];
buildSync({ entryPoints, bundle: true, platform: 'node', outdir: work });
const node = [process.execPath, ...String(execFileSync('ldd', [process.execPath])).match(/(?<=\s)\/\S+/g)];
const archive = path.join(work, 'image.tar');
execFileSync('tar', [
  '-chf',
  archive,
  '-C',
  work,
  'lookout.js',
  '-C',
  '/',
  ...node.map((file) => file.slice(1)),
]);
const changes = [`ENTRYPOINT ["${process.execPath}", "/lookout.js"]`, 'USER 1234', 'ENV PORT=8080'];
const imageId = docker('import', ...changes.flatMap((change) => ['--change', change]), archive, IMAGE).trim();
after(() => docker('rmi', '--force', imageId));

let postgres;
before(async () => (postgres = await holdService('postgres', {})));
after(() => postgres.end('stop'));

async function listen(heard) {
  const server = createServer(({ url }, response) => (heard.push(url), response.end()));
  await once(server.unref().listen(0), 'listening');
  return server.address().port;
}

async function start(checks, image = IMAGE) {
  const [witnessed, intrusions] = [[], []];
  const [witness, bystander] = [await listen(witnessed), await listen(intrusions)];
  const env = {
    DATABASE_URL: '{{databaseUrl}}',
    WEBHOOKS: '{{sinkUrl}}',
    COUNTER: 'http://{{counterHost}}:{{counterPort}}',
    WITNESS: `http://host.docker.internal:${witness}`,
    BYSTANDER: `http://127.0.0.1:${bystander}`,
  };
  const application = { image, port: 8080, env, pollIntervalMs: 100 };
  const sideServices = { counter: { image, command: ['counter', '6379'], port: 6379 } };
  const setup = { image, command: ['set-up'], env: { COUNTER: env.COUNTER } };
  const reach = [`host.docker.internal:${witness}`];
  const folder = fs.mkdtempSync(path.join(work, 'run-'));
  const config = path.join(folder, 'config.json');
  fs.writeFileSync(
    config,
    JSON.stringify({ reach, blackBox: { ...blackBox, setup, application, sideServices, concurrency: 3 } }),
  );
  const only = checks.flatMap((name) => ['--only', `black-box/${name}`]);
  const args = ['run', '--profile', 'strict', '--config', config, '--out', folder, ...only];
  const suite = spawn(process.execPath, ['dist/conformance/cli/main.js', ...args], {
    env: { ...process.env, OUTBOX_POSTGRES_URL: postgres.service.url, OF_THE_SUITE: 'a secret' },
    stdio: 'ignore',
  });
  const ended = once(suite, 'exit');
  const report = () => ended.then(() => require(path.join(folder, 'report.json')));
  return { suite, witnessed, intrusions, report };
}

test('an image is killed, frozen and stopped inside its fence, and leaves nothing', async () => {
  const since = String(Date.now() / 1000);
  const seenByEngine = spawn('docker', [
    'events',
    '--since',
    since,
    '--format',
    '{{.Action}} {{.Actor.Attributes.signal}}',
  ]);
  let events = '';
  seenByEngine.stdout.on('data', (text) => (events += text));
  const run = await start(['crash-mid-send', 'competing-instances']);
  const { checks, problems, subjects } = await run.report().finally(() => seenByEngine.kill());

  assert.deepEqual(
    [problems, checks.length, checks.filter(({ status }) => status !== 'passed')],
    [[], 2, []],
  );
  for (const action of [/^kill 9$/m, /^kill 15$/m, /^pause /m, /^unpause /m]) assert.match(events, action);
  assert.equal(subjects[0].details.fence, 'container network (loopback only)');
  const seen = run.witnessed.map((url) => JSON.parse(decodeURIComponent(url.slice(2))));
  for (const { starts, counted, ...rest } of seen)
    assert.deepEqual(rest, { bystander: 'ECONNREFUSED', user: 1234 });
  assert.ok(
    seen.some(({ starts }) => starts === 2),
    'the state directory outlasts a restart',
  );
  assert.ok(
    seen.filter(({ counted }) => counted === '2').length === 2,
    'each check has its own side service, and the set-up has used it',
  );
  assert.deepEqual([run.intrusions, leftovers()], [[], atFirst]);
});

test('a suite that is killed leaves no container', async () => {
  const { suite, witnessed } = await start(['random-run']);
  await waitUntil('the application', () => witnessed.length > 0, { timeoutMs: 60_000 });
  suite.kill('SIGKILL');
  await waitUntil('the clean-up', () => leftovers() === atFirst, { timeoutMs: 60_000, intervalMs: 300 });
});

test('a missing image costs the verdict, and is named', async () => {
  const { exitCode, problems } = await (await start(['burst'], 'localhost:1/missing:1')).report();
  assert.equal(exitCode, 2);
  assert.match(problems[0], /has no image localhost:1\/missing:1/);
});
