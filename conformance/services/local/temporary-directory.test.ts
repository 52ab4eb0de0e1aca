import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { scratchProject } from '../../../test-support/scratch-project';
import { packageFile } from '../../support/package-file';

test('every directory goes when the process exits', () => {
  const TMPDIR = scratchProject();
  const script = `const { TemporaryDirectory } = require(process.argv[1]);
    for (const purpose of ['a', 'b', 'c']) new TemporaryDirectory(purpose);
    console.log(require('fs').readdirSync(process.env.TMPDIR).length);`;

  const { stdout } = spawnSync(
    process.execPath,
    ['-e', script, packageFile('dist/conformance/services/local/temporary-directory.js')],
    { env: { TMPDIR }, encoding: 'utf8' },
  );

  expect([stdout, readdirSync(TMPDIR)]).toEqual(['3\n', []]);
});
