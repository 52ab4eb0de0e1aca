import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { needsPrograms } from '../test-support/needs';
import { AWKWARD_TEXT, awkwardScript, failing, runScripts, trait } from '../test-support/scripted-run';
import { gitlabCodeQuality, githubAnnotations } from './ci/annotations';
import { summaryMarkdown } from './ci/summary';
import { failureText } from './failure-text';
import { reportJson } from './json';
import { junitXml } from './junit';
import { logText, plainText } from './plain-text';
import { Progress } from './terminal/progress';

const skipped = { id: 'a/skipped', notRun: 'no Kafka' };

test('a failure reads rule, expected, observed, timeline, fix, rerun', async () => {
  const timeline = ['claim', 'send 7f3a…'].map((text) => ({ lane: 'worker', kind: 'action', text }));
  const { checks } = await runScripts([{ ...failing('relay/x'), timeline }]);
  expect(failureText(checks[0]).split('\n')).toEqual([
    'FAILED relay/x',
    '  The rule of relay/x.',
    '  Expected  right',
    '  Observed  wrong',
    '  Timeline  claim → send 7f3a…',
    '  Fix       The remedy for relay/x.',
    '  Rerun     outbox-conformance run --only relay/x',
  ]);
});

test('a long timeline keeps its fault and its end', async () => {
  const timeline = Array.from({ length: 500 }, (_, step) => ({
    lane: 'l',
    kind: step === 9 ? 'fault' : 'send',
    text: `s${step}`,
  }));
  const { checks } = await runScripts([{ ...failing('a'), timeline }]);
  expect(failureText(checks[0])).toMatch(/Timeline {2}s9 → … → s484 .*s499\n/s);
});

test('plain text spells out what cannot be shown, and keeps the rest', () => {
  expect(plainText('\x1b[31ma\x1b[0m\0\ud800\u202e\r\n\té🙂')).toBe('a\\u0000\\ud800\\u202e\n\té🙂');
  const pieces = fc.oneof(
    fc.constantFrom(':', '\n', '\r', ' ', '#', '[', '\x1b[0m', '\ud800'),
    fc.string({ unit: 'binary' }),
  );
  const holds = (parts) =>
    void expect(logText(parts.join(''))).not.toMatch(/^\s*::|##\[|\p{Cs}|(?![\t\n])\p{Cc}/mu);
  fc.assert(fc.property(fc.array(pieces, { size: 'medium' }), holds), { seed: 1, numRuns: 500 });
});

test('report.json is refused when it breaks its schema', async () => {
  const report = await runScripts([awkwardScript]);
  expect(JSON.parse(reportJson(report)).checks[0].findings[0].observed).toBe(plainText(AWKWARD_TEXT));
  report.checks[0].status = 'skipped';
  expect(() => reportJson(report)).toThrow(
    'report/checks/0/status must be equal to one of the allowed values',
  );
});

needsPrograms('xmllint')('junit.xml', () => {
  const query = (report, xpath) =>
    execFileSync('xmllint', ['--xpath', xpath, '-'], { input: junitXml(report), encoding: 'utf8' }).replace(
      /\n$/,
      '',
    );
  const markOf = (report, id) => query(report, `name(//testcase[@name="${id}"]/*)`);

  test("holds a subject's text as text", async () => {
    const body = query(await runScripts([awkwardScript]), 'string(//failure)');
    expect(body).toContain(`Observed  ${plainText(AWKWARD_TEXT).split('\n')[0]}`);
  });

  test('shows only a pass as a pass', async () => {
    const warned = { ...failing('a/warned'), level: 'hardening' };
    const scripts = [
      { id: 'a/ok' },
      failing('a/bad'),
      trait('r0/t', 'y', 'x'),
      warned,
      failing('a/known'),
      skipped,
    ];
    const baseline = { formatVersion: 1, waived: [{ check: 'a/known', reason: 'known' }] };
    const report = await runScripts(scripts, { baseline });
    expect(scripts.map(({ id }) => markOf(report, id))).toEqual([
      'system-out',
      'failure',
      'failure',
      'skipped',
      'skipped',
      'skipped',
    ]);
    expect(query(report, 'concat(/*/@tests, " ", /*/@failures, " ", /*/*[2]/@skipped)')).toBe('6 2 3');
  });

  test('is red for a check that did not run, unless --allow-incomplete is given', async () => {
    const scripts = [{ id: 'a/ok' }, skipped];
    expect(markOf(await runScripts(scripts), 'a/skipped')).toBe('error');
    expect(markOf(await runScripts(scripts, { allowIncomplete: true }), 'a/skipped')).toBe('skipped');
  });
});

test("the summary holds a subject's text as text, and stays under GitHub's limit", async () => {
  const [block, table] = summaryMarkdown(await runScripts([awkwardScript])).split('### Checks');
  expect(table).toContain('\\</pre\\>\\</script\\>\\<img');
  expect(table).toContain('\\| \\`\\`\\` \\[link\\](x)');
  expect(block.match(/^`{4}$/gm)).toHaveLength(1);
  const findings = Array.from({ length: 5 }, () => ({ expected: '€'.repeat(2000), observed: 'x' }));
  const large = await runScripts(Array.from({ length: 300 }, (_, index) => ({ id: `a/${index}`, findings })));
  expect(Buffer.byteLength(summaryMarkdown(large))).toBeLessThan(2 ** 20);
});

test('annotations skip waived findings, and a fingerprint survives a moved line', async () => {
  const folders = { project: '/repo/app', checkout: '/repo' };
  const baseline = { formatVersion: 1, waived: [{ check: 'a', finding: 'old', reason: 'known' }] };
  const at = (line) => {
    const findings = ['old', 'new', 'new'].map((key) => ({
      key,
      expected: 'e',
      observed: '100%',
      location: { file: 'x.ts', line, column: 1 },
    }));
    return runScripts([{ id: 'a', findings }], { baseline });
  };
  const line =
    '::error file=app/x.ts,line=4,col=1,title=a::Expected: e%0AObserved: 100%25%0AFix: The remedy for a.\n';
  expect(githubAnnotations(await at(4), folders)).toBe(line.repeat(2));
  const [before, after] = [await at(4), await at(9)].map((report) =>
    JSON.parse(gitlabCodeQuality(report, folders)),
  );
  expect(after[0]).toMatchObject({
    fingerprint: before[0].fingerprint,
    location: { path: 'app/x.ts', lines: { begin: 9 } },
  });
  expect(after[1].fingerprint).not.toBe(after[0].fingerprint);
});

test.each([
  [true, {}, true],
  [true, { CI: 'true' }, false],
  [true, { TERM: 'dumb' }, false],
  [false, {}, false],
])('progress on a terminal (%s) with %j is live: %s', async (isTTY, env, live) => {
  let written = '';
  const listener = new Progress({ isTTY, columns: 80, write: (text) => (written += text) }, env);
  await runScripts([{ id: 'a/one' }, { id: 'a/two' }], { listener });
  listener.stop();
  expect([written.includes('\x1b'), /0\/2, \d+ s: a\/one/.test(written)]).toEqual([live, live]);
  expect(plainText(written)).toContain('  passed  a/two');
});
