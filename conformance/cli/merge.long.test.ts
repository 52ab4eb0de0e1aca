import path from 'node:path';
import { freeRunningReference } from '../../fixtures/free-running/reference/config';
import { wholeAndMerged } from '../../test-support/merged-runs';
import { scratchProject } from '../../test-support/scratch-project';
import { packageFile } from '../support/package-file';

test('the reference passes the strict profile alike, whole and in three parts', () => {
  const config = packageFile('outbox-conformance.config.ts');
  const { whole, merged } = wholeAndMerged(config, 3, ['--profile', 'strict']);
  expect(merged).toEqual(whole);
  expect(merged).toMatchObject({ status: 0, verdict: 'passed', certificates: [{ certified: true }] });
});

test('the histories of black-box checks come together', () => {
  const files = { 'config.json': { blackBox: freeRunningReference('http') } };
  const only = ['--only', 'black-box/{order-after-retry,burst}'];
  const { whole, merged } = wholeAndMerged(path.join(scratchProject(files), 'config.json'), 2, only);
  expect(merged).toEqual(whole);
  expect(merged).toMatchObject({ status: 0, histories: ['burst.jsonl', 'order-after-retry.jsonl'] });
});
