import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, mkdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import type { Command } from 'commander';
import { globSync } from 'tinyglobby';
import writeFileAtomic from 'write-file-atomic';
import { cached, findProgram, runProgram } from '../services/local';
import { GIVE_UP_SOON } from '../services/maven';
import { errorMessage } from '../support/error-message';
import { SetupError } from '../support/errors';
import { packageFile } from '../support/package-file';

const GROUP = 'outbox-conformance';
/** Not the suite's. A POM that names it gets the libraries of whichever suite is installed, and never stale ones. */
export const JAVA_VERSION = '0.1.0';
const MODULES = ['driver', 'junit', 'spring-boot-starter'];
const MAVEN = ['--batch-mode', '--quiet', ...GIVE_UP_SOON, 'compile'];
const UNPACK = [
  'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:unpack-dependencies',
  '-DincludeGroupIds=com.grack',
];
const GRADLE_TASKS = ['--no-daemon', '--quiet', 'jar'];

const isGradle = (tool: string): boolean => path.basename(tool).startsWith('gradle');

export function addInstallJavaCommand(program: Command): void {
  program
    .command('install-java')
    .description('build the Java libraries, and put them where Maven and Gradle find them')
    .option('--with <program>', 'the Maven or Gradle that builds them, such as ./gradlew', 'mvn')
    .option('--repository <dir>', "the Maven repository to put them in (default: Maven's local one)")
    .option('--classes <dir>', 'put their classes in this folder instead, with those that they need')
    .action(async (flags: { with: string; repository?: string; classes?: string }) => {
      if (flags.classes) return copyClasses(flags.with, flags.classes);
      const repository = path.resolve(flags.repository ?? localRepository(flags.with));
      const installed = await installJava(flags.with, repository);
      console.log([`Installed in ${repository}:`, ...installed].join('\n  '));
    });
}

/** Maven's settings and options may move it, and only its debug log says where with no plugin run. */
function localRepository(tool: string): string {
  const log = isGradle(tool)
    ? ''
    : spawnSync(tool, ['--batch-mode', '--offline', '--debug', '--non-recursive', 'no-such-phase']).stdout;
  return /Using local repository at (.+)/.exec(String(log))?.[1] ?? path.join(homedir(), '.m2', 'repository');
}

async function copyClasses(tool: string, folder: string): Promise<void> {
  if (isGradle(tool)) throw new SetupError('--classes needs Maven. Gradle reads the jars of --repository.');
  const built = await build(tool, [...MAVEN, ...UNPACK]);
  for (const part of [
    'driver/target/dependency/com',
    ...MODULES.map((module) => `${module}/target/classes/outbox`),
  ]) {
    cpSync(path.join(built, part), path.join(folder, path.basename(part)), {
      recursive: true,
      preserveTimestamps: true,
    });
  }
}

/** Returns the coordinates of the libraries. */
export async function installJava(tool: string, repository: string): Promise<string[]> {
  const built = await build(tool, isGradle(tool) ? GRADLE_TASKS : [...MAVEN, 'jar:jar']);
  const install = (artifact: string, extension: string, source: string): void => {
    const folder = path.join(repository, GROUP, artifact, JAVA_VERSION);
    mkdirSync(folder, { recursive: true });
    // Another build may be reading the last copy.
    const file = path.join(folder, `${artifact}-${JAVA_VERSION}.${extension}`);
    writeFileAtomic.sync(file, readFileSync(path.join(built, source)));
  };
  install(`${GROUP}-parent`, 'pom', 'pom.xml');
  return MODULES.map((module) => {
    const artifact = `${GROUP}-${module}`;
    install(artifact, 'pom', `${module}/pom.xml`);
    install(artifact, 'jar', `${module}/target/${artifact}-${JAVA_VERSION}.jar`);
    return `${GROUP}:${artifact}:${JAVA_VERSION}`;
  });
}

/** Builds a copy, once for each state of the sources, since the package's folder may be read-only. */
function build(tool: string, args: string[]): Promise<string> {
  const patterns = ['pom.xml', 'settings.gradle', ...MODULES.map((module) => `${module}/{pom.xml,src/**}`)];
  const sources = globSync(patterns, { cwd: packageFile('java') }).sort();
  const digest = createHash('sha256').update(args.join());
  for (const file of sources) digest.update(file).update(readFileSync(packageFile('java', file)));

  return cached(`java-libraries-${digest.digest('hex').slice(0, 16)}`, async (directory) => {
    const program = findProgram(tool);
    if (!program) {
      throw new SetupError(`${tool} was not found. Name your Maven or Gradle, as in --with ./gradlew.`);
    }
    for (const file of sources) cpSync(packageFile('java', file), path.join(directory, file));
    await runProgram([path.resolve(program), ...args], { cwd: directory, timeoutMs: 900_000 }).catch(
      (error: unknown) => {
        throw new SetupError(`The Java libraries were not built: ${errorMessage(error)}`);
      },
    );
  });
}
