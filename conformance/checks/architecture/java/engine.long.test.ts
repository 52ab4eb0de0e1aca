import { readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { compile } from '../../../../fixtures/codebases/java/fork';
import { scratchProject } from '../../../../test-support/scratch-project';
import { cli } from '../../../../test-support/skeleton';
import { condaPrograms } from '../../../services/local';

test('Gradle builds the rules on a machine with no Maven', async () => {
  const [directory, bin] = [scratchProject(), scratchProject()];
  const [architecture] = compile(directory, [{ files: {} }]);
  for (const name of readdirSync('/usr/bin').filter((each) => each !== 'mvn'))
    symlinkSync(`/usr/bin/${name}`, path.join(bin, name));
  writeFileSync(path.join(directory, 'outbox-conformance.config.json'), JSON.stringify({ architecture }));

  const { status, stdout } = cli(['run'], directory, {
    PATH: [bin, await condaPrograms('gradle=9')].join(path.delimiter),
    OUTBOX_CACHE_DIR: directory,
  });

  expect([status, stdout]).toEqual([0, expect.stringContaining('Verdict: PASSED')]);
  expect(globSync('v1/java-rules-*/.gradle', { cwd: directory, onlyDirectories: true })).not.toEqual([]);
});
