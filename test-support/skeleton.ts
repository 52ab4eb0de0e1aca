import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { TemporaryDirectory } from '../conformance/services/local';
import { GIVE_UP_SOON } from '../conformance/services/maven';
import { packageFile } from '../conformance/support/package-file';
import { needs } from './needs';

const NO_TOOL = /not found|ensurepip|JAVA_HOME|No compiler is provided|release version \d+ not supported/;
const NO_DOWNLOAD = /Could not (resolve|transfer)|could not be resolved|No matching distribution/;
const QUICK_TO_GIVE_UP = {
  MAVEN_OPTS: [process.env.MAVEN_OPTS, ...GIVE_UP_SOON].join(' '),
  PIP_RETRIES: '1',
};

const NPX = `npx() { shift; '${process.execPath}' '${packageFile('dist/conformance/cli/main.js')}' "$@"; }`;

export const node = (args: string[], cwd = '.', env: NodeJS.ProcessEnv = {}) =>
  spawnSync(process.execPath, args, { cwd, env: { ...process.env, ...env }, encoding: 'utf8' });

export const cli = (args: string[], cwd?: string, env?: NodeJS.ProcessEnv) =>
  node([packageFile('dist/conformance/cli/main.js'), ...args], cwd, env);

/**
 * A `describe` for a project that `init` wrote and that is prepared with the very commands that it printed.
 * They run while Jest collects the tests, which is the last moment to learn that a tool cannot be had.
 */
export function describeSkeleton(subject: string, language: string, body: (directory: string) => void) {
  const project = new TemporaryDirectory('new project');
  const { stdout, stderr, status } = cli(
    ['init', '--subject', subject, '--language', language],
    project.path,
  );
  if (status !== 0) throw new Error(stderr);
  installPackages(project.path);
  const commands = stdout.match(/^ {2}(?!npm|npx outbox-conformance run).+/gm) ?? ['true'];
  const prepared = spawnSync('sh', ['-ec', [NPX, ...commands].join('\n')], {
    cwd: project.path,
    env: { ...process.env, ...QUICK_TO_GIVE_UP },
    encoding: 'utf8',
  });
  const output = prepared.stdout + prepared.stderr;
  if (prepared.status !== 0) {
    project.remove();
    if (!NO_TOOL.test(output) && !NO_DOWNLOAD.test(output)) throw new Error(output);
  }
  needs(`its tools and downloads: ${output.trim().slice(0, 200)}`, prepared.status === 0)(
    `the ${language} ${subject}`,
    () => {
      afterAll(() => project.remove());
      body(project.path);
    },
  );
}

/** What `npm install outbox-conformance kafkajs` would make resolvable. */
function installPackages(project: string) {
  mkdirSync(path.join(project, 'node_modules'));
  symlinkSync(packageFile(), path.join(project, 'node_modules/outbox-conformance'));
  symlinkSync(packageFile('node_modules/kafkajs'), path.join(project, 'node_modules/kafkajs'));
}
