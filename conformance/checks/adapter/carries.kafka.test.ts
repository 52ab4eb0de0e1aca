import { summaryMarkdown } from '../../../reports/ci/summary';
import { htmlPage } from '../../../reports/html/page';
import { reportJson } from '../../../reports/json';
import { junitXml } from '../../../reports/junit';
import { detailsText } from '../../../reports/terminal/closing-text';
import { certify, complaints, fixture } from '../../../test-support/adapter-runs';

const carries = { bytes: false, headers: false };
const seam = { name: 'orders', broker: 'kafka', module: fixture('correct/text-seam') };

test.concurrent('a seam of text passes where it would be sent more, and every output says so', async () => {
  const only = ['adapter/{value-bytes,key-bytes,headers,concurrent-sends,oversize-rejects}'];
  const report = await certify({ ...seam, carries }, { only, profile: 'strict' });
  expect([complaints(report), report.checks.length]).toEqual([[], 4]);
  expect(report.certificates).toMatchObject([{ scope: 'UTF-8 text only, with no headers' }]);
  const terminal = (result) => detailsText(result, { warned: String });
  for (const write of [terminal, summaryMarkdown, htmlPage, junitXml, reportJson])
    expect(write(report).replaceAll('\\', '')).toContain('UTF-8 text only, with no headers');
  expect(report.unsupportedClaims.map(({ id }) => id)).toEqual(
    expect.arrayContaining(['adapter/orders/headers', 'binary-content', 'headers']),
  );
});

test.concurrent('the same seam, undeclared, is refused', async () => {
  expect((await certify(seam, { only: ['adapter/value-bytes'] })).exitCode).toBe(1);
});
