import { execFileSync } from 'node:child_process';
import { cpSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { checkArchitecture } from '../../../../architecture-rules';
import { compile, withMembers } from '../../../../fixtures/codebases/java/fork';
import { docBlocks, docPage } from '../../../../test-support/doc-blocks';
import { read, scratchProject } from '../../../../test-support/scratch-project';
import { cli } from '../../../../test-support/skeleton';
import { architectureSuite } from '../suite';
import { ask } from './engine';
import { javaRequest } from './inspection';

const PAGE = 'architecture.md#Java';
const directory = scratchProject({ 'broken/Bad.class': 'text', 'pom.xml': '' });
const quiet = withMembers('@Bean @Profile("prod") ReportPort quiet() { return report -> {}; }');
const [innocent, noop] = compile(directory, [{ files: {} }, { files: { 'boot/Wiring': quiet } }]);
const requestWith = (change) => javaRequest({ ...innocent, ...change }, directory, []);

function run(architecture, ...args) {
  writeFileSync(path.join(directory, 'outbox-conformance.config.json'), JSON.stringify({ architecture }));
  return cli(['run', ...args], directory);
}

test('the page names every rule', () => {
  for (const { id } of architectureSuite.catalogue)
    expect(docPage('architecture.md')).toContain(`| \`${id.split('/')[1]}\``);
});

test("the page's config passes on classes from plain javac, and what cannot apply is named", () => {
  const built = path.join(directory, 'app/build/classes/java/main/fork0');
  cpSync(path.join(directory, 'classes/fork0'), built, { recursive: true });
  const { architecture } = JSON.parse(docBlocks(PAGE, 'json')[0].replaceAll('com.acme', 'fork0'));
  const { status, stdout } = run(architecture);
  expect(stdout).toContain(
    'core-manifest is left out, since the core is not a Gradle or Maven module of its own',
  );
  expect(stdout).toContain('core-test-purity is left out, since no compiled test of the core was found');
  expect(stdout).toContain('Verdict: PASSED (9 passed;');
  expect(status).toBe(0);
});

test('a violation reads as on the page, and its waiver outlives moved lines and new lambdas', () => {
  const only = ['--only', 'architecture/no-noop-binding'];
  const { status, stdout } = run(noop, ...only);
  expect(stdout).toContain(docBlocks(PAGE, 'text')[0]);
  expect(stdout).toContain('At        src/fork1/boot/Wiring.java:5:3');
  expect(status).toBe(1);

  run(noop, ...only, '--update-baseline');
  const source = path.join(directory, 'src/fork1/boot/Wiring.java');
  writeFileSync(source, read(source).replace('class Wiring {', '$&\nRunnable more = () -> {};\n'));
  execFileSync('javac', ['-cp', 'classes', '-d', 'classes', source], { cwd: directory });
  expect(run(noop, ...only).status).toBe(0);
});

test.each([
  [{ classes: ['src'] }, /The classes glob "src" matches no folder of compiled classes.*Compile first/],
  [{ tsconfig: 'tsconfig.json' }, /tsconfig is a TypeScript setting/],
  [{ core: ['src/core/**'] }, /The core glob "src\/core\/\*\*" is a TypeScript setting.*package pattern/],
  [{ reportType: 'src/report.ts#Report' }, /simple or a qualified class name/],
  [{ edges: { web: [] } }, /edges names the layer "web"/],
])('%j is refused before Java starts', (change, cause) => {
  expect(() => requestWith(change)).toThrow(cause);
});

test('what does not fit the classes is refused with the cause', async () => {
  const refusals = [
    [
      { core: ['fork0.kernel..'] },
      /The core pattern "fork0\.kernel\.\." matches no class\. The packages are .*fork0\.core/,
    ],
    [{ core: ['fork0...core'] }, /is no package pattern/],
    [{ adapters: ['fork0.web..'] }, /The adapters pattern .* matches no class/],
    [{ core: ['fork0..'] }, /compositionRoot patterns match no class outside/],
    [{ reportPort: 'Nothing' }, /The reportPort "Nothing" matches no class/],
    [{ classes: ['classes'], reportPort: 'Wiring' }, /ambiguous.*fork0\.boot\.Wiring, fork1\.boot\.Wiring/],
    [{ classes: ['classes/fork0', 'broken'] }, /Bad\.class cannot be read as a class/],
  ];
  const answers = await ask(refusals.map(([change]) => requestWith(change)));
  for (const [at, [, cause]] of refusals.entries()) expect(answers[at].error).toMatch(cause);
});

test('a Java project with a TypeScript config is told what to use', () => {
  const { status, stdout, stderr } = run({ core: ['src/core/**'] });
  expect(stdout + stderr).toContain('This looks like a Java project. Set classes');
  expect(status).toBe(2);
  expect(() => checkArchitecture(innocent, { directory })).toThrow(/run through the command/);
});
