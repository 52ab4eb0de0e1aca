import path from 'node:path';
import { scratchProject } from '../../../test-support/scratch-project';
import { readSetUp } from './set-up';

const MIGRATIONS = ['V1__a.sql', 'V1.1__b.sql', 'V2__c.sql', 'V10__d.sql'];
const directory = scratchProject({
  ...Object.fromEntries(MIGRATIONS.map((name) => [`db/${name}`, ''])),
  'roles [1].sql': '',
  'latin.sql': Buffer.from("\nSELECT 'café'", 'latin1'),
  'wide.sql': Buffer.from('SELECT 1', 'utf16le'),
});
const read = (sqlFile) => readSetUp({ sqlFile }, { directory, configFile: 'config' }, 'setup');

test('takes a list in its own order, and a glob in that of its versions', () => {
  const { scripts } = read(['roles [1].sql', 'db/*.sql']);
  expect(scripts.map(({ file }) => path.basename(file))).toEqual(['roles [1].sql', ...MIGRATIONS]);
});

test.each([
  ['none/*.sql', 'no file matches none/*.sql'],
  ['latin.sql', 'latin.sql:2 is not UTF-8'],
  ['wide.sql', 'wide.sql:1 is not UTF-8'],
])('refuses %s', (sqlFile, words) => expect(() => read(sqlFile)).toThrow(words));
