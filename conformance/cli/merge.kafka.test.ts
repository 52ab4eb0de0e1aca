import path from 'node:path';
import { wholeAndMerged } from '../../test-support/merged-runs';
import { scratchProject } from '../../test-support/scratch-project';
import { packageFile } from '../support/package-file';

test("the merge gives an adapter the whole run's certificate, and no part gives one", () => {
  const adapters = [{ broker: 'kafka', module: packageFile('dist/fixtures/adapters/reference/kafka.js') }];
  const config = path.join(scratchProject({ 'config.json': { adapters } }), 'config.json');
  const only = ['--only', 'adapter/{headers,unroutable-rejects}'];
  const { whole, merged, parts } = wholeAndMerged(config, 2, only);
  expect(merged).toEqual(whole);
  expect(merged.certificates.map(({ proven }) => proven.length)).toEqual([2]);
  expect(parts).toMatchObject(Array(2).fill({ checks: [{}], certificates: [] }));
});
