import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { packageFile } from '../support/package-file';

test('no message or page names R2 without saying what it is', () => {
  const files = globSync(['README.md', 'docs/*.md', '{conformance,reports,architecture-rules}/**/*.ts'], {
    cwd: packageFile(),
    ignore: ['**/*.test.ts'],
  });
  const mentions = files
    .flatMap((file) => readFileSync(packageFile(file), 'utf8').split('\n'))
    .filter((line) => /\sR2\b/.test(line));
  expect(mentions).not.toEqual([]);
  expect(mentions.filter((line) => !line.includes('acknowledgement proven from end to end'))).toEqual([]);
});
