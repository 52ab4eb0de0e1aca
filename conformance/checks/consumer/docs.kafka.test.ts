import { cpSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { transformSync } from 'esbuild';
import { docBlocks } from '../../../test-support/doc-blocks';
import { installedProject, read } from '../../../test-support/scratch-project';
import { cli } from '../../../test-support/skeleton';
import { packageFile } from '../../support/package-file';

test("the page's commands reach a verdict on the sample, and its config on a service like it", () => {
  const project = installedProject({ 'dist/consumer.js': '' });
  const inProject = (file) => path.join(project, file);
  symlinkSync(packageFile('node_modules/kafkajs'), inProject('node_modules/kafkajs'));
  const [init, run] = docBlocks('consumer.md', 'sh')[0]
    .match(/(?<=^npx outbox-conformance )[^#\n]+/gm)
    .map((line) => line.trim().split(' '));
  const verdict = () => cli([...run, '--only', 'consumer/repeat-at-once'], project).stdout;

  expect(cli(init, project).status).toBe(0);
  expect(verdict()).toContain('Verdict: PASSED (1 passed');

  const service = read(project, 'outbox-consumer/consumer.ts').replaceAll('OUTBOX_', '');
  writeFileSync(inProject('dist/consumer.js'), transformSync(service, { loader: 'ts', format: 'cjs' }).code);
  cpSync(inProject('outbox-consumer/schema.sql'), inProject('db/schema.sql'));
  writeFileSync(inProject('outbox-conformance.config.json'), docBlocks('consumer.md', 'json')[0]);
  expect(verdict()).toContain('Verdict: PASSED (1 passed');
});
