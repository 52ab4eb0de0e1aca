import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { scratchProject } from '../../test-support/scratch-project';
import { packageFile } from './package-file';
import { waitUntil } from './waiting';

test.each([
  ['an exit', 'new ProcessGroup', ''],
  ['SIGKILL', 'new ProcessGroup', ''],
  ['SIGKILL', 'startFenced', process.platform === 'linux' ? 'setsid' : ''],
])('after %s, no temporary folder is left, and nothing of %s %s', async (ending, start, daemon) => {
  const parent = scratchProject({ 'it/bystander': '' });
  const TMPDIR = path.join(parent, `it 's $HOME *\n\\n`);
  mkdirSync(TMPDIR);
  // A connection lives exactly as long as the process that holds it.
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const subject = `process.on('SIGTERM', () => {}); require('net').connect(${server.address().port}, '127.0.0.1')`;
  const script = `const { TemporaryDirectory } = require('./services/local/temporary-directory');
    const { ProcessGroup } = require('./support/process-group');
    const { startFenced } = require('./fence/fence');
    process.stdin.on('end', () => process.exit()).resume();
    new TemporaryDirectory('earlier').remove();
    for (const purpose of ['a', 'b', 'c']) new TemporaryDirectory(purpose);
    ${start}(['/bin/sh', '-c', '${daemon} "$0" -e "$1" & wait', process.execPath, process.argv[1]], {});`;
  const cwd = packageFile('dist/conformance');
  const env = { ...process.env, TMPDIR, OUTBOX_FENCE: 'off' };
  const run = spawn(process.execPath, ['-e', script, subject], { cwd, env });
  const [connection] = await once(server, 'connection');
  const closed = once(connection.resume(), 'close');
  server.close();
  expect(readdirSync(TMPDIR)).toHaveLength(3);

  if (ending === 'SIGKILL') run.kill(ending);
  else run.stdin.end();
  await once(run, 'exit');

  if (ending !== 'SIGKILL') expect(readdirSync(TMPDIR)).toEqual([]);
  await closed;
  await waitUntil('the folders to go', () => readdirSync(TMPDIR).length === 0, { timeoutMs: 30_000 });
  expect(readdirSync(path.join(parent, 'it'))).toEqual(['bystander']);
});
