import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { cp, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { NotRun } from '../../../harness/check';
import { cached, findProgram, runProgram, TemporaryDirectory } from '../../../services/local';
import { findJava, GIVE_UP_SOON } from '../../../services/maven';
import { errorMessage } from '../../../support/error-message';
import { excerpt } from '../../../support/excerpt';
import { packageFile } from '../../../support/package-file';
import type { JavaRequest } from './request';

/** The records of the same names in `java/rules`. */
export interface Place {
  type: string;
  classFile?: string;
  sourceFile?: string;
  line: number;
  word: string;
  text: string;
}

export interface Fault {
  at: Place;
  via: Place[];
  expected: string;
  observed: string;
  fix: string;
}

export interface Answer {
  error?: string;
  classes: number;
  coreFolders: string[];
  rules: Record<string, { faults: Fault[]; summary: string; unread: string[]; leftOut?: string } | undefined>;
}

/** Answers every request in one JVM. */
export async function ask(requests: readonly JavaRequest[]): Promise<Answer[]> {
  const java = await findJava();
  const classpath = await engineClasspath();
  const scratch = new TemporaryDirectory('java-rules');
  try {
    const files = requests.map((_, index) => path.join(scratch.path, `${index}.json`));
    await Promise.all(files.map((file, index) => writeFile(file, JSON.stringify(requests[index]))));
    const launch = ['-XX:TieredStopAtLevel=1', '-Xss16m', '-cp', classpath, 'outbox.conformance.rules.Main'];
    // Under a POSIX locale, Java cannot open a path that is not ASCII.
    await runProgram([java, ...launch, ...files], { timeoutMs: 600_000, env: { LC_ALL: 'C.UTF-8' } });
    return files.map((file) => JSON.parse(readFileSync(`${file}.answer`, 'utf8')) as Answer);
  } finally {
    scratch.remove();
  }
}

const BUILD_ARGUMENTS = {
  mvn: ['--batch-mode', '--update-snapshots', ...GIVE_UP_SOON, 'compile', 'dependency:copy-dependencies'],
  gradle: ['--no-daemon', 'compileJava', 'copyDependencies'],
};

/** Maven or Gradle builds each version of the sources once. Later runs need neither, and no network. */
async function engineClasspath(): Promise<string> {
  const sources = packageFile('java', 'rules');
  const files = globSync(['pom.xml', 'settings.gradle', 'src/main/**'], { cwd: sources }).sort();
  const hash = createHash('sha256');
  for (const file of files) hash.update(file).update(readFileSync(path.join(sources, file)));
  const built = await cached(`java-rules-${hash.digest('hex').slice(0, 16)}`, async (directory) => {
    const tool = (['mvn', 'gradle'] as const).find((name) => findProgram(name));
    if (!tool)
      throw new NotRun('mvn was not found, nor gradle, and the first run needs one to build the Java rules');
    for (const file of files) await cp(path.join(sources, file), path.join(directory, file));
    const command = [tool, '--quiet', ...BUILD_ARGUMENTS[tool]];
    await runProgram(command, { cwd: directory, timeoutMs: 600_000 }).catch((error: unknown) => {
      const cause = excerpt(errorMessage(error).replaceAll('\n', ' '), 600);
      throw new NotRun(`${tool} could not build the Java rules (${cause})`);
    });
  });
  return ['classes', 'dependency/*'].map((part) => path.join(built, 'target', part)).join(path.delimiter);
}
