import path from 'node:path';
import { globSync } from 'tinyglobby';
import { installJava } from '../conformance/cli/install-java';
import { mavenClasspath } from '../conformance/services/maven';
import { scratchProject } from './scratch-project';

/** A `java -cp` value for the driver library as it is in this checkout, and for these coordinates. */
export async function driverClasspath(...coordinates: string[]): Promise<string> {
  const repository = scratchProject();
  await installJava('mvn', repository);
  const jars = globSync('**/*-driver-*.jar', { cwd: repository, absolute: true });
  return [...jars, await mavenClasspath(['com.grack:nanojson:1.10', ...coordinates])].join(path.delimiter);
}
