import { writeFileSync } from 'node:fs';
import { SUITES } from '../suites';
import { packageFile } from '../support/package-file';
import { checksPage } from './checks-page';

writeFileSync(packageFile('docs', 'checks.md'), checksPage(SUITES));
