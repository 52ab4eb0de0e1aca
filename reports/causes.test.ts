import { failing, runScripts, trait } from '../test-support/scripted-run';
import { causesOf } from './causes';
import { summaryMarkdown } from './ci/summary';
import { htmlPage } from './html/page';
import { junitXml } from './junit';
import { detailsText, verdictText } from './terminal/closing-text';
import { paletteFor } from './terminal/screen';
import { headline, limitLines, tone } from './wording';

const harm = (name, fix, more) => ({ expected: 'none', observed: `some ${name}`, harm: name, fix, ...more });
const check = (id, ...findings) => ({ id, level: 'hardening', findings });
const plain = { expected: 'a', observed: 'b' };
const thrown = (message) => ({ ...plain, exception: { message, stack: message } });
const palette = paletteFor({}, {});
const texts = (report) => [detailsText(report, palette), summaryMarkdown(report), junitXml(report)];
const waiving = (...waived) => ({
  baseline: { formatVersion: 1, waived: waived.map((entry) => ({ ...entry, reason: 'known' })) },
});

test.each([
  [
    'one harm with one fix is one cause, whatever else its checks found',
    [
      check('a', harm('invented', 'F')),
      check('b', plain, harm('duplicated', 'G'), harm('invented', 'F'), harm('invented', 'F')),
      check('c', harm('invented')),
      { id: 'skipped', notRun: 'no Kafka' },
    ],
    ['invented F a,b,c'],
  ],
  [
    'two mechanisms stay apart, even in one check, and a harm that names neither joins neither',
    [
      check('a', harm('lost', 'F'), harm('lost', 'G')),
      check('b', harm('lost', 'G')),
      check('c', harm('lost')),
    ],
    ['lost F a', 'lost G a,b', 'lost The remedy for c. c'],
  ],
  [
    'the worst harm comes first, and then what gates',
    [
      check('a', plain),
      failing('b'),
      check('c', harm('wasteful', 'F')),
      check('d', harm('reordered', 'F')),
      check('e', harm('lost', 'F')),
    ],
    ['lost F e', 'reordered F d', 'wasteful F c', '- The remedy for b. b', '- The remedy for a. a'],
  ],
  [
    'one exception is one cause, whatever ids it holds',
    [check('a', thrown('no row 17')), check('b', thrown('no row 4f')), check('c', thrown('other'))],
    ['- Mend the exception in your code first, which fails 2 checks: no row 17 a,b', '- The remedy for c. c'],
  ],
])('%s', async (_, scripts, expected) => {
  const { causes } = await runScripts(scripts);
  expect(causes.map(({ harm, fix, checks }) => `${harm ?? '-'} ${fix} ${checks}`)).toEqual(expected);
});

test('two subjects share no cause, and nor do two traits', async () => {
  const { checks } = await runScripts([check('a', harm('lost', 'F')), trait('t', 'y', 'x')]);
  const others = [
    { ...checks[0], id: 'b', subject: 'other' },
    { ...checks[1], id: 'u' },
  ];
  expect(causesOf([...checks, ...others]).map((cause) => cause.checks)).toEqual([['a'], ['b'], ['t'], ['u']]);
});

test('waived harm explains nothing that is open, and is still shown', async () => {
  const scripts = [check('a', harm('lost', 'F', { key: 'k' }), harm('duplicated', 'G'))];
  const report = await runScripts(scripts, waiving({ check: 'a', finding: 'k' }));
  expect(report.causes).toMatchObject([
    { harm: 'duplicated', status: 'warned' },
    { harm: 'lost', status: 'waived', evidence: { observed: 'some lost' } },
  ]);
  for (const text of texts(report)) expect(text).toMatch(/Cause 2 of 2: LOST.*WAIVED a.*Waived {4}known/s);
});

test('every report opens with the causes, and shows each in full once', async () => {
  const ids = ['a', 'b', 'c'].map((name) => `s/${name}`);
  const scripts = [failing('s/first'), ...ids.map((id) => check(id, harm('invented', 'F'), harm('leaked')))];
  const report = await runScripts(scripts);
  for (const text of texts(report))
    expect(text).toMatch(
      /^((?!s\/first).)*Cause 1 of 2: INVENTED.*Fix {7}F\n.*Also in {3}s\/b \(also leaked\)\n +s\/c.*Cause 2 of 2\nFAILED s\/first/s,
    );
  expect(detailsText(report, palette).match(/Observed {2}some invented/g)).toHaveLength(1);
  expect(verdictText(report, palette)).toContain('1. INVENTED, failed in 3 checks.');
});

test.each([
  ['PASSED', 'passed', { id: 'a' }, {}],
  ['PASSED, with 1 warning', 'warned', check('a', plain), {}],
  ['PASSED, with waived failures', 'warned', failing('a'), waiving({ check: 'a' })],
  ['PASSED, with waived harm (lost)', 'warned', check('a', harm('lost')), waiving({ check: 'a' })],
])('a pass may read "%s"', async (words, colour, script, options) => {
  const report = await runScripts([script], options);
  expect([report.exitCode, headline(report), tone(report)]).toEqual([0, words, colour]);
});

test('every report keeps a fault that is followed by many steps, other faults and findings', async () => {
  const steps = (kind, length) =>
    Array.from({ length }, (_, at) => ({ lane: 'l', kind, text: `${kind} ${at}` }));
  const kill = { lane: 'l', kind: 'fault', text: 'the kill' };
  const timeline = [...steps('fault', 300), kill, ...steps('fault', 300), ...steps('send', 300)];
  const findings = Array(50).fill({ expected: 'x'.repeat(500), observed: 'y' });
  const report = await runScripts([{ id: 'a', findings, timeline }]);
  for (const text of [...texts(report), htmlPage(report), JSON.stringify(report.causes)])
    expect(text).toContain('the kill');
});

test('a run has no limits but its own, and checks left out for one reason share a line', async () => {
  const report = await runScripts([
    { id: 'a' },
    ...['b', 'c'].map((id) => ({ id, leftOut: 'it has no lease' })),
  ]);
  expect(limitLines(report)).toEqual(['2 checks are left out, since it has no lease: b, c.']);
});
