import { existsSync } from 'node:fs';
import path from 'node:path';
import { docBlocks, docPage } from '../../test-support/doc-blocks';
import { installedProject } from '../../test-support/scratch-project';
import { cli, node } from '../../test-support/skeleton';
import { SUITES } from '../suites';
import { packageFile } from '../support/package-file';

const CONFIG = 'outbox-conformance.config.json';
const relay = { module: packageFile('dist', 'fixtures', 'relays', 'reference', 'driver.js') };

test('command.md has every command and every flag of run, and config.md every key', () => {
  const help = (...args) => cli([...args, '--help']).stdout;
  const names = [
    ...help().matchAll(/^ {2}(?!help)([a-z]+)/gm),
    ...help('run').matchAll(/^ {2}(--[a-z-]+)/gm),
  ];
  expect(names.length).toBeGreaterThan(12);
  for (const [, name] of names) expect(docPage('command.md')).toContain(`| \`${name}`);
  for (const { key } of SUITES) expect(docPage('config.md')).toContain(`| \`${key}\``);
});

test('the configs in config.md are valid, and its error is the real one', () => {
  const directory = installedProject({
    'a.json': docBlocks('config.md', 'json')[0],
    'b.ts': docBlocks('config.md', 'ts')[0],
    'kafka-adapter.js': '',
    [CONFIG]: { relay: { comand: [] } },
  });
  expect(cli(['list', '--config', 'a.json'], directory).stdout).toMatch(/^relay\/.*^adapter\/orders\//ms);
  expect(cli(['list', '--config', 'b.ts'], directory)).toMatchObject({ status: 0, stderr: '' });
  const { stderr } = cli(['run'], directory);
  expect(stderr.replace(directory, '/srv/orders').trimStart()).toBe(docBlocks('config.md', 'text')[0]);
});

test('the baseline in config.md pins and waives real checks', () => {
  const module = packageFile('dist/fixtures/relays/broken/driver.js');
  const directory = installedProject({
    [CONFIG]: { relay: { module, env: { BROKEN_RELAY: 'reports-before-commit' } } },
    'outbox-conformance.baseline.json': docBlocks('config.md#Baseline', 'json')[0],
  });
  const { stdout } = cli(['run', '--only', '{r0/timestamp-ties,relay/report-after-commit}'], directory);
  expect(stdout).toContain('Expected  gated, the value that the baseline pins');
  expect(stdout).toContain('Verdict: FAILED (1 drifted, 1 waived;');
});

test('the program in command.md runs', () => {
  const directory = installedProject({ [CONFIG]: { relay }, 'main.js': docBlocks('command.md', 'js')[0] });
  expect(node(['main.js'], directory)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('r0/timestamp-ties ungated'),
  });
  expect(existsSync(path.join(directory, 'reports/traits/index.html'))).toBe(true);
});
