import { createHash } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { NotRun } from '../support/errors';
import { errorMessage } from '../support/error-message';
import { excerpt } from '../support/excerpt';
import { cached, findProgram, runProgram } from './local';

/** Maven would wait half an hour on a network that drops its packets. */
export const GIVE_UP_SOON = [
  '-Daether.connector.connectTimeout=10000',
  '-Daether.connector.requestTimeout=30000',
  '-Dmaven.wagon.rto=30000',
];

/**
 * A `java -cp` value for `group:artifact:version` coordinates and all that they need at run time.
 * Maven runs once for each list, and later calls need neither it nor a network.
 */
export async function mavenClasspath(coordinates: readonly string[]): Promise<string> {
  const pom = await pomFor(coordinates);
  const digest = createHash('sha256').update(pom).digest('hex').slice(0, 16);
  const directory = await cached(`maven-${digest}`, async (directory) => {
    const mvn = findProgram('mvn');
    if (!mvn) throw new NotRun('mvn was not found');
    await mkdir(directory);
    await writeFile(path.join(directory, 'pom.xml'), pom);
    const copy = 'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies';
    const options = ['-DincludeScope=runtime', '-DoutputDirectory=lib', '-Dmdep.prependGroupId=true'];
    // Without the last, one failed download is remembered for a day.
    const flags = ['--batch-mode', '--quiet', '--update-snapshots'];
    const command = [mvn, ...flags, copy, ...options, ...GIVE_UP_SOON];
    await runProgram(command, { cwd: directory, timeoutMs: 600_000 }).catch((error: unknown) => {
      const cause = excerpt(errorMessage(error).replaceAll('\n', ' '), 400);
      throw new NotRun(`Maven could not fetch ${coordinates.join(', ')} (${cause})`);
    });
  });
  return path.join(directory, 'lib', '*');
}

/** The path of a `java` of release 17 or later, from JAVA_HOME or PATH. */
export async function findJava(): Promise<string> {
  const { JAVA_HOME } = process.env;
  for (const candidate of [...(JAVA_HOME ? [path.join(JAVA_HOME, 'bin', 'java')] : []), 'java']) {
    const java = findProgram(candidate);
    const banner = java ? await runProgram([java, '-fullversion']).catch(() => '') : '';
    if (java && Number(/version "(\d+)/.exec(banner)?.[1]) >= 17) return java;
  }
  throw new NotRun('Java 17 or later was not found');
}

async function pomFor(coordinates: readonly string[]): Promise<string> {
  const { create } = await import('xmlbuilder');
  const dependency = coordinates.map((coordinate) => {
    const [groupId, artifactId, version] = coordinate.split(':');
    return { groupId, artifactId, version };
  });
  const identity = { groupId: 'outbox-conformance', artifactId: 'classpath', version: '1', packaging: 'pom' };
  return create({ project: { modelVersion: '4.0.0', ...identity, dependencies: { dependency } } }).end();
}
