import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { promisify } from 'node:util';
import { helpDesk } from '../../../../fixtures/free-running/help-desk/config';
import { runBlackBox } from '../../../../test-support/run-black-box';
import { objections } from '../../../../test-support/run-project';
import { scratchProject } from '../../../../test-support/scratch-project';
import { freePort } from '../../../services/local';
import { packageFile } from '../../../support/package-file';

const lookout = ['node', packageFile('dist/fixtures/free-running/help-desk/lookout.js')];
const shell = (script: string) => ({ command: ['sh', '-c', script] });

async function listen() {
  const heard: string[] = [];
  const server = createServer(({ url }, response) => (heard.push(url), response.end()));
  await once(server.unref().listen(0, '127.0.0.1'), 'listening');
  return { port: server.address().port, heard };
}

test.concurrent("each check has its own side service, and a fixed port is not the user's own", async () => {
  const [witness, users] = [await listen(), await listen()];
  const { application, ...config } = helpDesk();
  const env = {
    ...application.env,
    PORT: String(users.port),
    WITNESS: `http://127.0.0.1:${witness.port}`,
    COUNTER: 'http://{{counterHost}}:{{counterPort}}',
  };
  const report = await runBlackBox(
    {
      ...config,
      setup: { command: ['node', '-e', 'fetch("http://{{counterHost}}:{{counterPort}}")'] },
      application: { ...application, command: lookout, env, port: users.port },
      sideServices: { counter: { command: [...lookout, 'counter', String(users.port)], port: users.port } },
      concurrency: 2,
    },
    ['delivers-committed', 'competing-instances'],
  );
  expect([objections(report), users.heard]).toEqual([[], []]);
  const counted = witness.heard.map((url) => JSON.parse(decodeURIComponent(url.slice(2))).counted);
  expect(counted.filter((count) => count === '2')).toHaveLength(2);
});

test.concurrent(
  "without the kernel's fence, a fixed port that is taken is refused, and a free one works",
  async () => {
    const users = await listen();
    const run = (port: number) => {
      const { application, ...config } = helpDesk();
      const command = ['node', packageFile('dist/fixtures/free-running/help-desk/main.js')];
      const own = { ...application, command, port, env: { ...application.env, PORT: String(port) } };
      const blackBox = { ...config, application: own, promises: {} };
      const cwd = scratchProject({ 'outbox-conformance.config.json': { blackBox } });
      const args = [packageFile('dist/conformance/cli/main.js'), 'run', '--only', 'black-box/burst'];
      return promisify(execFile)('node', args, { cwd, env: { ...process.env, OUTBOX_FENCE: 'off' } });
    };
    const refusal = { code: 2, stdout: expect.stringContaining(`already listens on port ${users.port}`) };
    await expect(run(users.port)).rejects.toMatchObject(refusal);
    expect(users.heard).toEqual([]);
    expect((await run(await freePort())).stdout).toMatch(/passed +black-box\/burst/);
  },
);

test.concurrent.each([
  [{ beat: shell('echo out of beats; exit 3') }, /side service beat exited with code 3[^]*out of beats/],
  [{ cache: { ...shell('echo no room; exit 4'), port: 6379 } }, /cache exited with code 4[^]*no room/],
  [
    { cache: { ...shell('sleep 60'), port: 6379, startTimeoutMs: 200 } },
    /cache did not listen within 200 ms/,
  ],
  [{ 'schema-registry': shell('true') }, /cannot have the name "schema-registry"/],
  [{ cache: {} }, /sideServices.cache needs "command" or "image"/],
  [{ beat: shell('echo {{beatPort}}') }, /uses \{\{beatPort\}\}, which has no value/],
])(
  'a side service that fails costs the verdict, and is not blamed on the subject (%#)',
  async (sideServices, words) => {
    const report = await runBlackBox(
      { ...helpDesk('answers-first'), promises: { recoveryMs: 1000 }, sideServices },
      ['delivers-committed'],
    );
    expect([report.exitCode, report.causes.filter(({ harm }) => harm)]).toEqual([2, []]);
    expect([...report.problems, ...report.checks.map(({ reason }) => reason)].join('\n')).toMatch(words);
  },
);
