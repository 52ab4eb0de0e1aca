import { readFileSync } from 'node:fs';
import path from 'node:path';
import { githubAnnotations } from '../../reports/ci/annotations';
import { summaryMarkdown } from '../../reports/ci/summary';
import { runRelay } from '../../test-support/relay-fixtures';
import { scratchProject } from '../../test-support/scratch-project';
import { writeReports } from '..';
import { packageFile } from '../support/package-file';

test('one exception leads every output to its line, with one Fix for the checks that it fails', async () => {
  const factory = JSON.stringify(packageFile('dist/fixtures/relays/reference/create-driver.js'));
  const directory = scratchProject({
    'backoff.ts': `type Delay = number;\n\nexport function backoff(): Delay {\n  throw new RangeError('/ by zero');\n}`,
    'driver.ts': `import { createReferenceDriver } from ${factory};
      import { backoff } from './backoff';
      export default createReferenceDriver({ parts: (parts) => ({ ...parts, backoff }) });`,
  });
  // The last of them expects its pass to throw, and so would not show the error by itself.
  const only = ['relay/failed-send-is-failed', 'relay/retry-once-due', 'relay/waits-for-send'];
  const report = await runRelay({ module: 'driver.ts' }, { directory, only });

  const findings = report.checks.map((check) => check.findings[0]);
  expect(findings.map(({ location }) => `${location.file}:${location.line}`)).toEqual(
    only.map(() => 'backoff.ts:4'),
  );
  expect(report.causes).toMatchObject([{ fix: expect.stringMatching(/backoff\.ts:4.*fails 3 checks/) }]);

  const out = scratchProject();
  writeReports(report, out);
  const summary = summaryMarkdown(report);
  const outputs = ['junit.xml', 'index.html', 'report.json'].map((name) =>
    readFileSync(path.join(out, name), 'utf8'),
  );
  const annotations = githubAnnotations(report, { project: directory, checkout: directory });
  for (const text of [...outputs, summary, annotations]) expect(text).toContain('RangeError: / by zero');
  expect(summary.match(/ {2}Fix /g)).toHaveLength(1);
  expect(summary).toContain('Also in');
});
