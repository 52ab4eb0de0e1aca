import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync } from 'node:fs';
import path from 'node:path';
import { packageFile } from '../conformance/support/package-file';
import { scratchProject } from './scratch-project';

/** A scratch project in which any user may write. */
export function openFolder(files = {}) {
  const directory = scratchProject(files);
  chmodSync(directory, 0o777);
  return directory;
}

/** The package, where that user can read it. */
export function packageFor(user) {
  if (spawnSync('test', ['-r', packageFile('package.json')], { ...user, cwd: '/' }).status === 0)
    return packageFile();
  const copy = openFolder();
  for (const part of ['package.json', 'node_modules', 'dist', 'conformance', 'schemas'])
    cpSync(packageFile(part), path.join(copy, part), { recursive: true, verbatimSymlinks: true });
  return copy;
}
