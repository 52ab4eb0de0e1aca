import { readFileSync } from 'node:fs';
import { docPage } from '../../test-support/doc-blocks';
import { cli } from '../../test-support/skeleton';
import { SUITES } from '../suites';
import { packageFile } from '../support/package-file';
import { checksPage } from './checks-page';

const CATALOGUE = SUITES.flatMap(({ catalogue }) => catalogue);

test('every check has its own id, a rule and a remedy, and is on the generated page', () => {
  const page = checksPage(SUITES);
  expect(new Set(CATALOGUE.map(({ id }) => id)).size).toBe(CATALOGUE.length);
  for (const { id, rule, remedy } of CATALOGUE) {
    expect(`${id} ${rule} ${remedy}`).toMatch(/^[a-z0-9-]+(\/[a-z0-9-]+)+ \S.+\. \S.+/s);
    expect(page).toContain(`| \`${id}\` |`);
  }
});

test('docs/checks.md is current; "npm run docs" writes it', () => {
  expect(docPage('checks.md')).toBe(checksPage(SUITES));
});

test("defineConfig's type has a key for every suite", () => {
  const types = readFileSync(packageFile('dist', 'conformance', 'config', 'define-config.d.ts'), 'utf8');
  for (const { key } of SUITES) expect(types).toContain(` ${key}?: `);
});

test('list needs no config, and takes a glob', () => {
  expect(JSON.parse(cli(['list', '--json']).stdout).map(({ id }) => id)).toEqual(
    CATALOGUE.map(({ id }) => id),
  );
  expect(cli(['list', 'r0/*']).stdout).toMatch(/^(r0\/\S+ +trait +\S.*\n){4}$/);
});

test('explain gives the rule, the pinned value and the fix', () => {
  const { rule, remedy } = CATALOGUE.find(({ id }) => id === 'r0/timestamp-ties');
  const { stdout } = cli(['explain', 'r0/timestamp-ties']);
  for (const text of [rule, remedy, 'R0 pins "ungated"']) expect(stdout).toContain(text);
});

test("explain takes an id as a report gives it, with the adapter's name", () => {
  const { id, rule } = CATALOGUE.find((check) => check.id.startsWith('adapter/'));
  expect(cli(['explain', id.replace('/', '/orders/')]).stdout).toContain(rule);
});

test.each([
  [['explain', 'r0/timestamp-tie'], 'Did you mean "r0/timestamp-ties"?'],
  [['list', 'nothing/*'], 'No check matches'],
  [['rnu'], 'Did you mean run?'],
  [[], 'Usage:'],
])('%j is exit 2', (args, message) => {
  expect(cli(args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});
