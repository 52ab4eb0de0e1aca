import { spawnSync } from 'node:child_process';

/** Of untracked files only these count, since logs and reports differ from run to run. */
const SOURCES = 'ts tsx mts cts js mjs cjs java kt py go rb rs cs sql'
  .split(' ')
  .map((ending) => `:/*.${ending}`);
const UNTRACKED = ['--others', '--exclude-standard', '--exclude=node_modules'];

function git(cwd: string, ...args: string[]): string | undefined {
  const options = { cwd, encoding: 'utf8', timeout: 10_000, maxBuffer: Infinity } as const;
  const { status, stdout } = spawnSync('git', args, options);
  return status === 0 ? stdout.trim() : undefined;
}

/**
 * The git commit that a folder has checked out, with `-dirty` where tracked files differ from it.
 * A CI job's container may have no git, or a checkout that git will not read, and then the job's commit stands in.
 */
export function revisionOf(directory: string): string | undefined {
  const commit = git(directory, 'describe', '--always', '--dirty', '--abbrev=40', '--exclude=*');
  return commit ?? process.env.GITHUB_SHA ?? process.env.CI_COMMIT_SHA;
}

/** What the checkout has that its commit has not, whatever the user's settings for diffs. */
export function editsIn(directory: string): unknown[] {
  const files =
    git(directory, 'ls-files', '-z', ...UNTRACKED, '--', ...SOURCES)
      ?.split('\0')
      .filter(Boolean) ?? [];
  return [
    git(directory, 'diff-index', '--patch', '--full-index', 'HEAD', '--'),
    files,
    files.length > 0 && git(directory, 'hash-object', '--', ...files),
  ];
}

export function repositoryOf(directory: string): string | undefined {
  return git(directory, 'rev-parse', '--show-toplevel');
}
