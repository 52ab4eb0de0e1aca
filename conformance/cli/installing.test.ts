import { readFileSync } from 'node:fs';
import ajv from 'ajv/package.json';
import { globSync } from 'tinyglobby';
import manifest from '../../package.json';
import { packageFile } from '../support/package-file';

/** On the registry, the name is not ours. */
const FETCHES_THE_NAME = new RegExp(
  String.raw`\b(?:(?:npm|pnpm|yarn|bun) (?:i|install|add|dlx)|bunx|npx (?:-y|--yes|-p|--package))\b[^\n#\x60]* ` +
    String.raw`outbox-conformance(?![\w./*-])|"outbox-conformance": "[\d^~*l]`,
);

test.each([
  ['npm install --save-dev outbox-conformance', true],
  ['yarn add -D jest outbox-conformance@latest', true],
  ['npx --yes outbox-conformance run', true],
  ['"outbox-conformance": "^0.1.0"', true],
  ['npm install --save-dev ./outbox-conformance-0.1.0.tgz', false],
  ['npx outbox-conformance run', false],
])('%s fetches the bare name: %s', (line, fetches) => {
  expect(FETCHES_THE_NAME.test(line)).toBe(fetches);
});

test('no page, template or message installs the bare name', () => {
  const files = globSync(['**/*.md', 'templates/**', 'conformance/**/*.ts'], {
    cwd: packageFile(),
    ignore: ['**/{node_modules,target,build,dist}', '**/*.test.ts'],
  });
  expect(files).toContain('docs/gate-a-fork.md');
  expect(files.filter((file) => FETCHES_THE_NAME.test(readFileSync(packageFile(file), 'utf8')))).toEqual([]);
});

test('Ajv is pinned, since the contracts pin the digests of its meta-schemas', () => {
  expect(manifest.dependencies.ajv).toBe(ajv.version);
});
