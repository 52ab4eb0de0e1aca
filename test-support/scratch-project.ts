import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { waitUntil } from '../conformance/support/waiting';

const made: string[] = [];
// A build tool's daemon may write for a moment after it was told to stop.
afterAll(async () => {
  const remove = (directory: string) =>
    rm(directory, { recursive: true, force: true }).then(
      () => true,
      () => false,
    );
  for (const directory of made)
    await waitUntil(`${directory} to go`, () => remove(directory), { timeoutMs: 30_000 });
});

/** A folder with a space in its name that holds `files`, and goes after the test file. Objects become JSON. */
export function scratchProject(files: Record<string, unknown> = {}): string {
  const directory = realpathSync(mkdtempSync(path.join(tmpdir(), 'my project ')));
  made.push(directory);
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(directory, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(
      file,
      typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content),
    );
  }
  return directory;
}

/** A scratch project in which this package is installed, as a link. */
export function installedProject(files: Record<string, unknown>): string {
  const directory = scratchProject({ 'package.json': {}, ...files });
  mkdirSync(path.join(directory, 'node_modules'));
  symlinkSync(path.join(__dirname, '..'), path.join(directory, 'node_modules', 'outbox-conformance'));
  return directory;
}

export const read = (...parts: string[]) => readFileSync(path.join(...parts), 'utf8');

export const git = (cwd: string, ...args: string[]) =>
  execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
    cwd,
    encoding: 'utf8',
  }).trim();

/** A scratch project with one commit, which holds an empty `relay.js`. */
export function repository(message: string): string {
  const directory = scratchProject({ 'relay.js': '' });
  git(directory, 'init', '--quiet');
  git(directory, 'add', '.');
  git(directory, 'commit', '--quiet', '--no-gpg-sign', '--message', message);
  return directory;
}
