import { existsSync, readFileSync } from 'node:fs';
import picomatch from 'picomatch';
import { globSync } from 'tinyglobby';
import manifest from '../../package.json';
import { packageFile } from '../support/package-file';
import { FOLDERS, LANGUAGES, sourcesOf } from './init-skeletons';

const listed = manifest.files.filter((entry) => !entry.startsWith('!'));
const isShipped = picomatch(listed.flatMap((entry) => [entry, `${entry}/**`]));
const filesIn = (...patterns) => globSync(patterns, { cwd: packageFile(), ignore: ['**/node_modules'] });

test('nothing in fixtures/ is shipped', () => {
  const fixtures = filesIn('fixtures/**', 'dist/fixtures/**');
  expect(fixtures).not.toEqual([]);
  expect(fixtures.filter((file) => isShipped(file))).toEqual([]);
});

test('no shipped code reaches into fixtures/', () => {
  const code = filesIn('dist/**/*.js', 'templates/*/*.ts').filter((file) => isShipped(file));
  const reaching = /(packageFile\)?\(|require\(|from )[^)\n]*\bfixtures\b/;
  expect(code).toContain('dist/conformance/cli/demo.js');
  expect(code.filter((file) => reaching.test(readFileSync(packageFile(file), 'utf8')))).toEqual([]);
});

test('all that `init` copies is shipped', () => {
  const languagesOf = (kind) => (kind === 'contracts' ? ['java'] : LANGUAGES);
  const sources = Object.keys(FOLDERS).flatMap((kind) =>
    languagesOf(kind).flatMap((one) => sourcesOf(kind, one)),
  );
  expect(sources.filter((source) => !isShipped(source) || !existsSync(packageFile(source)))).toEqual([]);
});
