import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { ancestors } from '../../../../architecture-rules/project/paths';
import { NotRun } from '../../../harness/check';
import { findProgram, runProgram, TemporaryDirectory } from '../../../services/local';
import { GIVE_UP_SOON } from '../../../services/maven';
import { errorMessage } from '../../../support/error-message';
import { packageFile } from '../../../support/package-file';

/** A module of a Gradle or Maven build. */
export interface Module {
  tool: 'gradle' | 'mvn';
  directory: string;
  /** Where the whole build starts. */
  root: string;
  buildFile: string;
}

export interface Dependencies {
  /** The module's own `group:artifact`, as routes spell it. */
  name: string;
  /** Each library on a classpath, with the route to it from what the module declares. */
  resolved: { route: string[]; forTests: boolean }[];
}

interface MavenNode {
  groupId: string;
  artifactId: string;
  scope: string;
  children?: MavenNode[];
}

const firstIn = (directory: string, ...names: string[]): string | undefined =>
  names.map((name) => path.join(directory, name)).find((file) => existsSync(file));

/** The module whose build wrote this folder of classes, if a build did. */
export function moduleOf(folder: string): Module | undefined {
  const [, directory, output] = /^(.*)\/(target\/classes|build\/classes\/\w+\/main)$/.exec(folder) ?? [];
  if (!directory) return undefined;
  if (output === 'target/classes') {
    const buildFile = firstIn(directory, 'pom.xml');
    return buildFile ? { tool: 'mvn', directory, root: reactorOf(directory), buildFile } : undefined;
  }
  const settings = ancestors(directory)
    .map((at) => firstIn(at, 'settings.gradle', 'settings.gradle.kts'))
    .find(Boolean);
  const root = settings ? path.dirname(settings) : directory;
  const buildFile =
    [directory, root].map((at) => firstIn(at, 'build.gradle', 'build.gradle.kts')).find(Boolean) ?? settings;
  return buildFile ? { tool: 'gradle', directory, root, buildFile } : undefined;
}

/** The outermost project that lists this one among its modules, directly or not. */
function reactorOf(directory: string): string {
  const lists = (at: string): boolean => {
    const pom = firstIn(at, 'pom.xml');
    const modules = pom ? [...readFileSync(pom, 'utf8').matchAll(/<module>\s*(.*?)\s*<\/module>/g)] : [];
    return modules.some(([, name = '']) => path.resolve(at, name) === directory);
  };
  const parent = ancestors(directory).slice(1).find(lists);
  return parent ? reactorOf(parent) : directory;
}

/** Asks each build once. It writes a file for each module, under that module's own path in a scratch folder. */
export async function dependenciesOf(modules: readonly Module[]): Promise<Map<Module, Dependencies>> {
  const scratch = new TemporaryDirectory('dependencies');
  const fileOf = ({ directory }: Module): string => path.join(scratch.path, directory, 'dependencies.json');
  try {
    const found = new Map<Module, Dependencies>();
    for (const module of modules) {
      const together = modules.filter(({ root, tool }) => root === module.root && tool === module.tool);
      if (module === together[0]) await runBuild(module, together, scratch.path);
      if (!existsSync(fileOf(module)))
        throw new NotRun(`The build in ${module.root} has no Java module in ${module.directory}.`);
      const written: unknown = JSON.parse(readFileSync(fileOf(module), 'utf8'));
      found.set(module, module.tool === 'mvn' ? fromMaven(written as MavenNode) : (written as Dependencies));
    }
    return found;
  } finally {
    scratch.remove();
  }
}

async function runBuild({ tool, root }: Module, modules: readonly Module[], out: string): Promise<void> {
  const wrapper = firstIn(root, tool === 'mvn' ? 'mvnw' : 'gradlew');
  const program = wrapper ?? findProgram(tool);
  if (!program) throw new NotRun(`${tool} was not found, and ${root} has no wrapper.`);
  const projects = modules.map(({ directory }) => path.relative(root, directory) || '.');
  const args =
    tool === 'mvn'
      ? [
          ...['--batch-mode', '--projects', projects.join(), '--also-make', ...GIVE_UP_SOON],
          '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn',
          'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:tree',
          ...['-Dverbose', '-DoutputType=json', `-DoutputFile=${out}/\${project.basedir}/dependencies.json`],
        ]
      : [
          // A cache of its own, since the build that runs these rules may hold the project's.
          ...['--no-daemon', '--no-configuration-cache', '--project-cache-dir', path.join(out, '.gradle')],
          ...['--quiet', '--init-script', packageFile('java', 'rules', 'dependencies.gradle')],
          'outboxDependencies',
        ];
  const directories = modules.map(({ directory }) => directory);
  const env = { OUTBOX_DEPENDENCIES_OUT: out, OUTBOX_MODULES: directories.join('\n') };
  try {
    const output = await runProgram([program, ...args], { cwd: root, env, timeoutMs: 600_000 });
    // Maven only warns, and lists that library as if it brought nothing.
    const [missing] = /The POM for \S+ is missing/.exec(output) ?? [];
    if (missing) throw new Error(missing);
  } catch (error) {
    throw new NotRun(`The build in ${root} could not list its dependencies: ${errorMessage(error)}`);
  }
}

function fromMaven(root: MavenNode): Dependencies {
  const nameOf = ({ groupId, artifactId }: MavenNode): string => `${groupId}:${artifactId}`;
  const from = (node: MavenNode, before: string[], forTests: boolean): Dependencies['resolved'] => {
    const route = [...before, nameOf(node)];
    return [{ route, forTests }, ...(node.children ?? []).flatMap((child) => from(child, route, forTests))];
  };
  const resolved = (root.children ?? []).flatMap((node) => from(node, [], node.scope === 'test'));
  return { name: nameOf(root), resolved };
}
