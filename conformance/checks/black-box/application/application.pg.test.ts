import { helpDesk, helpDeskBehind } from '../../../../fixtures/free-running/help-desk/config';
import { docBlocks } from '../../../../test-support/doc-blocks';
import { leftOut, runBlackBox } from '../../../../test-support/run-black-box';
import { objections } from '../../../../test-support/run-project';
import { packageFile } from '../../../support/package-file';
import example from '../../../../fixtures/free-running/help-desk/outbox-conformance.config.json';

const byId = helpDesk('sends-only-ids', { id: '/id', body: { subject: 'a fixed text' }, later: undefined });
const body = { subject: '{{marker}}', hours: 1.25 };
const FORCED = ['delivers-committed', 'late-commit', 'crash-mid-send'];

test('the manual shows the example that is run here', () => {
  const { blackBox } = JSON.parse(docBlocks('applications.md', 'json')[0]);
  blackBox.application.command = example.blackBox.application.command;
  expect({ blackBox }).toEqual(example);
});

test.concurrent.each([
  ['one process', helpDesk(), [...FORCED, 'order-after-retry', 'random-run']],
  ['a relay apart', helpDesk('apart', {}, true), [...FORCED, 'failing-marks']],
  ['messages that hold only its own id', { ...byId, promises: {} }, FORCED],
  ['a message with only its id, beside marked ones', helpDesk('counts'), ['crash-mid-send', 'random-run']],
  [
    'an access log',
    helpDesk('logs-each-access', { unrelatedTables: ['access_log'] }),
    ['delivers-committed'],
  ],
])('a sound application passes: %s', async (_, config, names) => {
  const report = await runBlackBox({ ...config, concurrency: 3 }, names);
  expect([objections(report), leftOut(report)]).toEqual([[], []]);
});

test.concurrent.each([
  ['announces-afterwards', 'sweep', 'lost', /with ticket written and notice not/, 'first/3/kill'],
  ['announces-a-change-afterwards', 'sweep', 'lost', /PUT .* written and notice not/, 'later/3/kill'],
  ['rounds-on-a-retry', 'failed-send', 'changed', /"hours":1,/],
  ['shares-its-context', 'burst', 'changed', /the message has \d+, and POST .* 201/],
  ['ignores-a-lost-update', 'delivers-committed', 'invented', /"update ticket" changed no row/],
  ['counts-directly', 'short-outage', 'lost', /no send of it was seen/],
  ['logs-its-notices', 'late-commit', 'leaked', /logs a payload/],
  ['answers-first', 'delivers-committed', 'lost', /201.*though it had not committed/],
  // Whether its relay is quicker than its commit is chance.
  [
    'announces-through-the-pool',
    'delivers-committed',
    'invented',
    /though rolled back|sent before the commit/,
  ],
  ['one-mark-for-all', 'failed-send', 'lost', /no send of it was ever acknowledged/],
])('%s fails %s with one cause', async (name, check, harm, words, ...[point]) => {
  const report = await runBlackBox(helpDesk(name, { body }), [check], { profile: 'r0', point });
  expect(report).toMatchObject({
    exitCode: 1,
    causes: [{ harm, evidence: { observed: expect.stringMatching(words) } }],
  });
});

test.concurrent.each([
  [helpDesk('refused', { body: { title: '{{marker}}' } }), /answered with 400 .*needs a subject/],
  [helpDesk('signed out', { first: [{ path: '/sessions', keep: { token: '/jwt' } }] }), /no value at \/jwt/],
  [helpDesk('sends-only-ids'), /answered with 201[^]*wrote to ticket, notice[^]*no message held its/],
  [
    { ...helpDesk(), application: { command: ['sh', '-c', 'echo no licence; exit 3'] } },
    /code 3[^]*no licence/,
  ],
  [helpDesk('unmarked', { body: {} }), /must send \{\{marker\}\}/],
  [helpDesk('unordered', { later: undefined }), /ordering needs two requests about one aggregate/],
])(
  'a request that does not get through costs the verdict, and shows where it stopped (%#)',
  async (config, message) => {
    const report = await runBlackBox(config, ['burst']);
    expect(report).toMatchObject({ exitCode: 2, problems: [expect.stringMatching(message)] });
  },
);

test.concurrent(
  'append.sql does not fail a relay that parses its rows, and says what it goes around',
  async () => {
    const sql = `INSERT INTO notice (ticket, hooks, body) VALUES (1, '{search}', {{payload}})`;
    const report = await runBlackBox(helpDeskBehind({ sql }, 'parses-its-notices'), ['burst']);
    expect(report).toMatchObject({
      exitCode: 2,
      problems: [expect.stringMatching(/sends "\{\}", which holds no \{\{payload\}\}.*append.http/)],
      checks: [{ findings: [] }],
      unsupportedClaims: expect.arrayContaining([expect.objectContaining({ id: 'business-transaction' })]),
    });
  },
);

test.concurrent(
  'a driver that calls the API is not believed, nor asked to append to a dead process',
  async () => {
    const module = packageFile('dist/fixtures/free-running/help-desk/api-driver.js');
    const report = await runBlackBox({ ...helpDeskBehind({ module }, 'sound'), concurrency: 3 }, FORCED);
    expect([objections(report), leftOut(report)]).toEqual([[], ['late-commit']]);
    expect(report.checks).toMatchObject([
      { id: 'black-box/delivers-committed', summary: expect.stringMatching(/ 0 rolled back, 2 unknown/) },
      { id: 'black-box/crash-mid-send', status: 'passed' },
    ]);
  },
);
