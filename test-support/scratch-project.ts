import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

const made: string[] = [];
afterAll(() => made.forEach((directory) => rmSync(directory, { recursive: true, force: true })));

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
