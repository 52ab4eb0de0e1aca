import { spawnSync } from 'node:child_process';

/** The git commit that a folder has checked out, with `-dirty` where tracked files differ from it. */
export function revisionOf(directory: string): string | undefined {
  const { status, stdout } = spawnSync(
    'git',
    ['describe', '--always', '--dirty', '--abbrev=40', '--exclude=*'],
    {
      cwd: directory,
      encoding: 'utf8',
      timeout: 10_000,
    },
  );
  return status === 0 ? stdout.trim() : undefined;
}
