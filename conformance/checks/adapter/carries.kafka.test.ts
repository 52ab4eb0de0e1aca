import { summaryMarkdown } from '../../../reports/ci/summary';
import { htmlPage } from '../../../reports/html/page';
import { reportJson } from '../../../reports/json';
import { junitXml } from '../../../reports/junit';
import { detailsText } from '../../../reports/terminal/closing-text';
import {
  CERTIFICATION_TIMEOUT_MS,
  certify,
  complaints,
  findingsText,
  fixture,
} from '../../../test-support/adapter-runs';

const carries = { bytes: false, headers: false };
const seam = { name: 'orders', broker: 'kafka', module: fixture('correct/text-seam') };

test.concurrent.each([
  ['text in Latin-1', 'value-bytes', /the message with text beyond ASCII .*changed payload/],
  ['text in Latin-1', 'key-bytes', /the key of the message with a text key/],
  ['text with no key', 'concurrent-sends', /the key of first send 1 .*observed null/],
  ['text that skips oversize messages', 'oversize-rejects', /oversize message.* does not have/],
])('a seam of %s is refused, by %s', async (flaw, check, words) => {
  const adapter = { broker: 'kafka', module: fixture('broken/kafka'), env: { FLAW: flaw }, carries };
  const { checks, exitCode } = await certify(adapter, { only: [`adapter/${check}`] });
  expect([exitCode, findingsText(checks[0])]).toEqual([1, expect.stringMatching(words)]);
});

test.concurrent(
  'a seam of text passes the checks that would send it more, and every output names its scope',
  async () => {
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
  },
  CERTIFICATION_TIMEOUT_MS,
);

test.concurrent('the same seam, undeclared, is refused', async () => {
  expect((await certify(seam, { only: ['adapter/value-bytes'] })).exitCode).toBe(1);
});
