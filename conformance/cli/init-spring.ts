import { existsSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { SetupError } from '../support/errors';
import {
  forTool,
  planForApplication,
  planForContracts,
  SPRING_EXAMPLE,
  type BuildTool,
  type SpringPlan,
} from './init-spring-glue';

export const BUILD_TOOLS = ['gradle', 'maven'] as const;

const BUILD_FILES = {
  gradle: ['settings.gradle', 'settings.gradle.kts', 'build.gradle', 'build.gradle.kts'],
  maven: ['pom.xml'],
};
const FILES_OF_THE_OTHER_TOOL = {
  gradle: ['**/pom.xml', '*.sh'],
  maven: ['**/*.gradle', 'gradle.properties'],
};
const IGNORED = ['.gradle', '.outbox', 'build', 'node_modules', 'reports', 'target'];

/** Adds the gate to the build in `directory`, or writes the example where there is none. Overwrites nothing. */
export function initSpring(directory: string, chosen?: BuildTool, contracts = false): string {
  const has = (file: string): boolean => existsSync(path.join(directory, file));
  const present = BUILD_TOOLS.find((each) => BUILD_FILES[each].some(has));
  const tool = chosen ?? present ?? 'gradle';
  if (present && !BUILD_FILES[tool].some(has)) {
    throw new SetupError(`${directory} is built with ${present}, and --build-tool says ${tool}.`);
  }
  if (contracts && !present)
    throw new SetupError(
      `${directory} has no build to add the contracts to. For a sample, use --language java in place of --framework.`,
    );
  const { files, steps } = contracts
    ? planForContracts(directory)
    : present
      ? planForApplication(directory, tool)
      : planExample(tool, has);

  const names = Object.keys(files);
  const taken = names.find((name) => lstatSync(path.join(directory, name), { throwIfNoEntry: false }));
  if (taken) throw new SetupError(`${path.join(directory, taken)} exists, so nothing was written.`);
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(directory, name)), { recursive: true });
    writeFileSync(path.join(directory, name), text, { flag: 'wx' });
  }

  const [wrapper, program, goal] =
    tool === 'gradle' ? ['gradlew', 'gradle', 'check'] : ['mvnw', 'mvn', 'verify'];
  return [
    ...(present ? names.map((name) => `Wrote ${name}`) : ['Wrote a Spring Boot application and its gate.']),
    ...steps.map((step) => `\n${step}`),
    `\nRun it${directory === '.' ? '' : ` in ${directory}`}, with the suite in package.json there:`,
    `  ${has(wrapper) ? `./${wrapper}` : program} ${goal}`,
  ].join('\n');
}

function planExample(tool: BuildTool, has: (file: string) => boolean): SpringPlan {
  const ignore = [...FILES_OF_THE_OTHER_TOOL[tool], ...IGNORED.map((name) => `**/${name}`)];
  const files = Object.fromEntries(
    globSync('**', { cwd: SPRING_EXAMPLE, ignore }).map((name) => {
      const text = readFileSync(path.join(SPRING_EXAMPLE, name), 'utf8');
      return [name, forTool(tool, text)];
    }),
  );
  if (!has('.gitignore')) files['.gitignore'] = IGNORED.map((name) => `${name}/\n`).join('');
  return { files, steps: ['That is a sample. To check yours, run this command in the root of its build.'] };
}
