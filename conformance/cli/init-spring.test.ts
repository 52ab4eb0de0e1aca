import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { scratchProject } from '../../test-support/scratch-project';
import { cli } from '../../test-support/skeleton';
import { packageFile } from '../support/package-file';
import { JAVA_VERSION } from './install-java';

const APPLICATION = {
  'app/src/main/java/org/acme/boot/Orders.java': '\uFEFF@SpringBootApplication\r\nclass Orders {}',
  'core/src/main/java/org/acme/core/OutboxRelayFailureReport.java': '',
  'core/src/main/java/org/acme/core/OutboxRelayFailureReportPort.java': '',
};
const GLUE = 'app/src/test/java/org/acme/boot/OutboxConformanceTest.java';

function init(files, ...flags) {
  const directory = scratchProject(files);
  const result = cli(['init', '--framework', 'spring', ...flags], directory);
  const written = globSync('**', { cwd: directory, dot: true }).filter((name) => !(name in files));
  const read = (name) => readFileSync(path.join(directory, name), 'utf8');
  return { ...result, directory, written: written.sort(), read };
}

test("points the glue and the config at a Gradle application's own classes, and names what it did not find", () => {
  const { status, stdout, written, read } = init({ ...APPLICATION, 'settings.gradle.kts': '', gradlew: '' });

  expect([status, written]).toEqual([
    0,
    [GLUE, 'outbox-conformance.config.json', 'outbox-conformance.gradle'],
  ]);
  expect(read(GLUE)).toMatch(
    /^package org\.acme\.boot;.*org\.acme\.core\.OutboxRelayFailureReportPort;.*Orders\.class/s,
  );
  expect(read(GLUE) + read('outbox-conformance.config.json')).not.toContain('com.example');
  expect(JSON.parse(read('outbox-conformance.config.json')).architecture.core).toEqual(['org.acme.core..']);
  expect(stdout).toMatch(
    /"\.\.\/outbox-conformance\.gradle".*not found: .*MessageBroker.*\.\/gradlew check/s,
  );
});

test('prints the plugin for a Maven application, and keeps its POM and config', () => {
  const { stdout, written, read } = init({
    ...APPLICATION,
    'pom.xml': 'mine',
    'outbox-conformance.config.ts': '',
  });

  expect([written, read('pom.xml')]).toEqual([[GLUE, 'outbox-conformance.sh'], 'mine']);
  expect(stdout).toMatch(
    /app\/pom\.xml:\s+<plugin>.*>\.\.\/outbox-conformance\.sh .*Kept .*target\/classes.*mvn verify/s,
  );
});

test("adds the contracts glue beside the gate, pointed at the application's classes", () => {
  const { stdout, written, read } = init(
    {
      ...APPLICATION,
      'pom.xml': '',
      'outbox-conformance.config.json': '',
      'core/src/main/java/org/acme/wire/Catalog.java': '',
    },
    '--subject',
    'contracts',
  );

  expect(written).toEqual(['ContractsGlue', 'Payloads'].map((name) => GLUE.replace(/\w+(?=\.java)/, name)));
  expect(read(written[0])).toMatch(/^package org\.acme\.boot;.*import org\.acme\.wire\.Catalog;/s);
  expect(written.map(read).join()).not.toContain('com.example');
  expect(stdout).toMatch(/not found: .*EnvelopeEncoder.*\.contracts\(ContractsGlue\.class\)/s);
});

test.each([
  ['gradle', /pom\.xml|\.sh$/],
  ['maven', /gradle/],
])('writes the example for %s alone where there is no build', (tool, foreign) => {
  const { written } = init({}, '--build-tool', tool);
  expect(written).toContain('bootstrap/src/main/java/com/example/shop/bootstrap/ShopApplication.java');
  expect(written.filter((name) => foreign.test(name))).toEqual([]);
});

test.each([
  [{}, ['--subject', 'contracts'], 'has no build'],
  [{ ...APPLICATION, 'pom.xml': '' }, ['--subject', 'contracts'], 'has no gate yet'],
  [{}, ['--subject', 'consumer'], 'The one other subject'],
  [{ 'pom.xml': '' }, [], 'must hold one Java class with @SpringBootApplication'],
  [{ ...APPLICATION, 'pom.xml': '' }, ['--build-tool', 'gradle'], 'is built with maven'],
  [
    { ...APPLICATION, 'build.gradle': '', 'outbox-conformance.gradle': '' },
    [],
    'exists, so nothing was written',
  ],
])('refuses, and writes nothing (%#)', (files, flags, cause) => {
  expect(init(files, ...flags)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(cause),
    written: [],
  });
});

test('install-java names a build tool that is missing', () => {
  const cache = scratchProject();
  const { status, stderr } = cli(['install-java', '--with', './gradlew', '--repository', 'jars'], cache, {
    OUTBOX_CACHE_DIR: cache,
  });
  expect([status, stderr]).toEqual([2, expect.stringContaining('./gradlew was not found')]);
  expect(readdirSync(cache)).not.toContain('jars');
});

test('every POM asks for the Java libraries in the version that is installed', () => {
  const poms = globSync(['java/**/pom.xml', 'templates/**/pom.xml'], { cwd: packageFile(), absolute: true });
  const own =
    /outbox-conformance-(?:parent|driver|junit|spring-boot-starter)<\/artifactId>\s*<version>(\d.*?)</g;
  const versions = poms.flatMap((pom) =>
    [...readFileSync(pom, 'utf8').matchAll(own)].map(([, version]) => version),
  );
  expect(new Set(versions)).toEqual(new Set([JAVA_VERSION]));
});
