import { readFileSync } from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { configsIn } from '../config/load-config';
import { SetupError } from '../support/errors';
import { packageFile } from '../support/package-file';

export type BuildTool = 'gradle' | 'maven';

export interface SpringPlan {
  /** By path in the project. */
  readonly files: Record<string, string>;
  /** What is left for the user to do. */
  readonly steps: string[];
}

export const SPRING_EXAMPLE = packageFile('templates', 'spring');
const CONTRACTS_GLUE = packageFile('templates/java-contracts/src/main/java/com/example/outbox/conformance');
const SCRIPTS = { gradle: 'outbox-conformance.gradle', maven: 'outbox-conformance.sh' };
const CONFIG = 'outbox-conformance.config.json';
const GLUE = 'OutboxConformanceTest.java';
const EXAMPLE_PACKAGE = 'com.example.shop.bootstrap';
const SOURCES = /(^|\/)src\/main\/java\//;

const example = (name: string): string => readFileSync(path.join(SPRING_EXAMPLE, name), 'utf8');
const packageOf = (file: string): string =>
  path.posix.dirname(file.replace(/^.*src\/main\/java\//, '')).replaceAll('/', '.');

/** The example's config names Gradle's output. */
export function forTool(tool: BuildTool, text: string): string {
  return tool === 'maven' ? text.replaceAll('build/classes/java/main', 'target/classes') : text;
}

/** The user's application, and how to point the samples' glue at it. */
function survey(directory: string) {
  const sources = globSync('**/src/main/java/**/*.java', {
    cwd: directory,
    ignore: ['**/node_modules'],
  }).sort();
  const application = findApplication(directory, sources);
  const named = (name: string): string | undefined => sources.find((file) => file.endsWith(`/${name}.java`));
  const testFolder = path.posix.dirname(application.replace(SOURCES, '$1src/test/java/'));
  const missing: string[] = [];
  return {
    application,
    named,
    testFile: (name: string): string => path.posix.join(testFolder, name),
    /** Moves glue to the application's package, and imports its classes of the same names. */
    adopt: (glue: string): string =>
      glue
        .replace(/(?<=^package ).*(?=;)/, () => packageOf(application))
        .replaceAll(/^import com\.example\.\w+\.\w+\.(\w+);\n/gm, (_, name: string) => {
          const file = named(name);
          if (!file) missing.push(name);
          return file ? `import ${packageOf(file)}.${name};\n` : '';
        }),
    notFound: (): string =>
      missing.length > 0 ? ` It names types that were not found: ${missing.join(', ')}.` : '',
  };
}

/** The contracts sample's glue, for an application that has the gate. */
export function planForContracts(directory: string): SpringPlan {
  const { testFile, adopt, notFound } = survey(directory);
  if (configsIn(directory).length === 0)
    throw new SetupError(
      `${directory} has no gate yet. Run init --framework spring without --subject first.`,
    );
  const sample = (name: string): string => readFileSync(path.join(CONTRACTS_GLUE, name), 'utf8');
  const files = Object.fromEntries(
    ['ContractsGlue.java', 'Payloads.java'].map((name) => [testFile(name), adopt(sample(name))]),
  );
  return {
    files,
    steps: [
      `In ContractsGlue.java, take your beans in the constructor, and point each call at them.${notFound()}`,
      `In ${GLUE}, add this before .serve(args):\n    .contracts(ContractsGlue.class)`,
      'Add this to the config:\n    "contracts": { "command": ["java", "@.outbox/driver.args", "contracts"] }',
    ],
  };
}

/** The example's glue and config, pointed at the classes of the same names in the user's application. */
export function planForApplication(directory: string, tool: BuildTool): SpringPlan {
  const { application, named, testFile, adopt, notFound } = survey(directory);
  const module = application.slice(0, application.search(SOURCES)) || '.';
  const glue = adopt(
    example(`bootstrap/src/test/java/${EXAMPLE_PACKAGE.replaceAll('.', '/')}/${GLUE}`),
  ).replace('ShopApplication', () => path.basename(application, '.java'));

  const report = named('OutboxRelayFailureReport');
  const config = configFor(tool, packageOf(application), report && packageOf(report));
  const [existing] = configsIn(directory);
  return {
    files: {
      [testFile(GLUE)]: glue,
      ...(!existing && { [CONFIG]: config }),
      [SCRIPTS[tool]]: example(SCRIPTS[tool]),
    },
    steps: [
      buildStep(tool, module),
      `In ${GLUE}, put your own profiles, table, properties and calls.${notFound()}`,
      existing
        ? `Kept ${existing}. Add this to it:\n${config}`
        : `In ${CONFIG}, list every package of your core under architecture.core, and only those that wire beans under compositionRoot.`,
      'Add .outbox/, node_modules/ and reports/ to .gitignore.',
    ],
  };
}

function findApplication(directory: string, sources: readonly string[]): string {
  const annotated = /^\uFEFF?\s*@(org\.springframework\.boot\.autoconfigure\.)?SpringBootApplication\b/m;
  const found = sources.filter((file) => annotated.test(readFileSync(path.join(directory, file), 'utf8')));
  if (found.length === 1 && found[0]) return found[0];
  throw new SetupError(
    `${directory} must hold one Java class with @SpringBootApplication under src/main/java, and holds ` +
      `${found.join(', ') || 'none'}. Name the folder of the application's module.`,
  );
}

function configFor(tool: BuildTool, bootstrap: string, core = 'your.core'): string {
  // Modules may lie at any depth, or the root may be the only one.
  return forTool(tool, example(CONFIG).replace('"*/build', '"**/build'))
    .replace(/(?<="core": \[).*(?=\])/, () => JSON.stringify(`${core}..`))
    .replace(`"${EXAMPLE_PACKAGE}.."`, () => JSON.stringify(`${bootstrap}..`));
}

function buildStep(tool: BuildTool, module: string): string {
  const home = path.posix.relative(module, '.') || '.';
  if (tool === 'gradle') {
    return `Add this to the build file in ${module}:\n    apply(from: "${home}/${SCRIPTS.gradle}")\nIn Kotlin, write = for the colon.`;
  }
  const [plugin = ''] = / *<plugin>.*<\/plugin>/s.exec(example('bootstrap/pom.xml')) ?? [];
  return `Add this under <build><plugins> in ${path.posix.join(module, 'pom.xml')}:\n${plugin.replace('>../', `>${home}/`)}`;
}
