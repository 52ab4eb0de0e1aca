import { spawnSync } from 'node:child_process';

function git(cwd: string, ...args: string[]): string | undefined {
  const { status, stdout } = spawnSync('git', args, {
    cwd,
    encoding: 'utf8',
    timeout: 10_000,
    maxBuffer: Infinity,
  });
  return status === 0 ? stdout.trim() : undefined;
}

/** The git commit that a folder has checked out, with `-dirty` where tracked files differ from it. */
export function revisionOf(directory: string): string | undefined {
  return git(directory, 'describe', '--always', '--dirty', '--abbrev=40', '--exclude=*');
}

/** How the tracked files differ from that commit, whatever the user's settings for diffs. */
export function editsIn(directory: string): string {
  return git(directory, 'diff-index', '--patch', '--full-index', 'HEAD', '--') ?? '';
}

export function repositoryOf(directory: string): string | undefined {
  return git(directory, 'rev-parse', '--show-toplevel');
}
