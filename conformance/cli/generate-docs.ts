import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { SUITES } from '../suites';
import { packageFile } from '../support/package-file';
import { checksPage } from './checks-page';

// `npm run docs` writes the page. With `-- --check` it only says whether the page is current.
const { check } = parseArgs({ options: { check: { type: 'boolean' } } }).values;
const file = packageFile('docs', 'checks.md');
const page = checksPage(SUITES);

if (!check) {
  writeFileSync(file, page);
} else if (!existsSync(file) || readFileSync(file, 'utf8') !== page) {
  console.error('docs/checks.md is out of date. Run "npm run docs".');
  process.exitCode = 1;
}
