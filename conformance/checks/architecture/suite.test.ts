import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { ruleCatalogue } from '../../../architecture-rules/catalogue';
import { baseConfig, swap, withCodebase } from '../../../fixtures/codebases/codebase';
import { docBlocks, docPage } from '../../../test-support/doc-blocks';
import { cli, node } from '../../../test-support/skeleton';
import { packageFile } from '../../support/package-file';
import { ARCHITECTURE_SCHEMA } from './config-schema';

const PAGE = 'architecture.md';
const CONFIG = 'outbox-conformance.config.json';
const [minimal, layered, baseline] = docBlocks(PAGE, 'json');
const noop = {
  'src/bootstrap/wiring.ts': swap('new LogReporter(pino())', 'quiet', 'const quiet = { report() {} };\n'),
};

const run = (cwd, ...args) => cli(['run', ...args], cwd);

test('the page names every rule and every key', () => {
  for (const { id } of ruleCatalogue) expect(docPage(PAGE)).toContain(`| \`${id.split('/')[1]}\``);
  for (const key of Object.keys(ARCHITECTURE_SCHEMA.properties))
    expect(docPage(PAGE)).toMatch(new RegExp(`^\\|[^|]*\`${key}\``, 'm'));
});

test('an innocent codebase passes, and the rules that do not apply are named', async () => {
  const { status, stdout } = await withCodebase({ [CONFIG]: minimal }, run);
  expect(stdout).toContain('core-manifest is left out, since the core is not a package of its own');
  expect(stdout).toContain('types inferred from kafkajs, whose declarations are not installed');
  expect(stdout).toContain('Verdict: PASSED (9 passed;');
  expect(status).toBe(0);
});

test('a violation reads as on the page', async () => {
  const { status, stdout } = await withCodebase(noop, run);
  expect(stdout).toContain(docBlocks(PAGE, 'text')[0]);
  expect(status).toBe(1);
});

test("the page's layers allow one direction only", async () => {
  const backwards = { 'src/adapters/kafka/back.ts': `import '../messaging/broker-publisher';` };
  const runLayers = (directory) => run(directory, '--only', 'architecture/layers');
  const { stdout } = await withCodebase({ [CONFIG]: layered, ...backwards }, runLayers);
  expect(stdout.match(/leads from \w+ to \w+/g)).toEqual(['leads from kafka to messaging']);
});

test('a type name that matches nothing is exit 2, also with --allow-incomplete', async () => {
  const config = JSON.stringify({ architecture: { ...baseConfig, reportType: 'Missing' } });
  const { status, stdout, stderr } = await withCodebase({ [CONFIG]: config }, (directory) =>
    run(directory, '--allow-incomplete'),
  );
  expect(stdout + stderr).toContain('The reportType "Missing" matches no declaration');
  expect(status).toBe(2);
});

test('the baseline waives a violation wherever it moves in its file, and no further one', async () => {
  const files = { 'outbox-conformance.baseline.json': baseline, 'src/core/ids.ts': `import 'uuid';` };
  await withCodebase(files, (directory) => {
    const file = path.join(directory, 'src/core/ids.ts');
    const after = (line) => {
      writeFileSync(file, `${line}\n${readFileSync(file, 'utf8')}`);
      return run(directory, '--only', 'architecture/core-purity').status;
    };
    expect([after('export const moved = 1;'), after(`export * from 'uuid';`)]).toEqual([0, 1]);
  });
});

test("the page's Jest test passes in a CommonJS project, and fails on a no-op", async () => {
  const files = {
    'architecture.test.js': docBlocks(PAGE, 'js')[0],
    'node_modules/outbox-conformance': { link: packageFile('.') },
  };
  const jest = (directory) => node([require.resolve('jest/bin/jest'), '-i', '--transform={}'], directory);
  expect(await withCodebase(files, jest)).toMatchObject({ status: 0 });
  expect(await withCodebase({ ...files, ...noop }, jest)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('quiet.report does nothing with the report'),
  });
});
