import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { scratchProject } from '../../test-support/scratch-project';
import { packageFile } from './package-file';
import { waitUntil } from './waiting';

test('after SIGKILL, no temporary folder is left, and no subject or child of one', async () => {
  const parent = scratchProject({ 'it/bystander': '' });
  const TMPDIR = path.join(parent, `it 's $HOME *\n\\n`);
  mkdirSync(TMPDIR);
  // A connection lives exactly as long as the process that holds it.
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const subject = `process.on('SIGTERM', () => {}); require('net').connect(${server.address().port}, '127.0.0.1')`;
  const script = `const { TemporaryDirectory } = require('./services/local/temporary-directory');
    const { ProcessGroup } = require('./support/process-group');
    new TemporaryDirectory('earlier').remove();
    for (const purpose of ['black-box', 'other']) new TemporaryDirectory(purpose);
    new ProcessGroup(['/bin/sh', '-c', '"$0" -e "$1" & wait', process.execPath, process.argv[1]]);`;
  const cwd = packageFile('dist/conformance');
  const run = spawn(process.execPath, ['-e', script, subject], { cwd, env: { ...process.env, TMPDIR } });
  const [connection] = await once(server, 'connection');
  expect(readdirSync(TMPDIR)).toHaveLength(2);

  run.kill('SIGKILL');

  await once(connection.resume(), 'close');
  server.close();
  await waitUntil('the folders to go', () => readdirSync(TMPDIR).length === 0, { timeoutMs: 30_000 });
  expect(readdirSync(path.join(parent, 'it'))).toEqual(['bystander']);
});
