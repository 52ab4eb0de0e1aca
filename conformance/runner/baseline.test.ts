import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { scriptedSuite } from '../../fixtures/scripted/suite';
import { scratchProject } from '../../test-support/scratch-project';
import { failing, runScripts, statusesOf, trait } from '../../test-support/scripted-run';
import { adapterSuite } from '../checks/adapter/suite';
import { blackBoxSuite } from '../checks/black-box/suite';
import { leftOutWhen } from '../harness/needs';
import { LeftOut } from '../support/errors';
import { runConformance } from './run-conformance';

const FILE = 'outbox-conformance.baseline.json';
const STALE = 'baseline/entries-current';
const waiver = (check, finding, count) => ({ check, finding, count, reason: `why ${finding ?? check}` });
const losing = (id, key) => ({ id, findings: [{ expected: 'x', observed: 'y', harm: 'lost', key }] });
const pin = (value) => ({ value, reason: `why ${value}` });
const judged = (scripts, entries, options) =>
  runScripts(scripts, { baseline: { formatVersion: 1, ...entries }, ...options });

describe('judging', () => {
  test.each([
    ['a whole check', failing('a'), [waiver('a')], { a: 'waived' }],
    ['every finding', failing('a', 'x', 'y'), [waiver('a', 'x'), waiver('a', 'y')], { a: 'waived' }],
    ['one finding of two', failing('a', 'x', 'y'), [waiver('a', 'x')], { a: 'failed' }],
    ['a key that has gained a finding', failing('a', 'x', 'x'), [waiver('a', 'x')], { a: 'failed' }],
    ['a key with its count', failing('a', 'x', 'x'), [waiver('a', 'x', 2)], { a: 'waived' }],
    [
      'a count that is too high',
      failing('a', 'x'),
      [waiver('a', 'x', 2)],
      { a: 'waived', [STALE]: 'failed' },
    ],
    ['a finding that is gone', failing('a', 'y'), [waiver('a', 'x')], { a: 'failed', [STALE]: 'failed' }],
    ['a check that passes', { id: 'a' }, [waiver('a')], { a: 'passed', [STALE]: 'failed' }],
    ['a drift', trait('a', 'new', 'old'), [waiver('a')], { a: 'drifted', [STALE]: 'failed' }],
    ['harm, by a person', losing('a'), [waiver('a')], { a: 'waived' }],
    ['another harm', losing('a', 'x'), [{ ...waiver('a', 'x'), harms: ['leaked'] }], { a: 'failed' }],
    [
      'harm, by nobody',
      losing('a'),
      [{ check: 'a', reason: 'Recorded by --update-baseline: x' }],
      { a: 'failed' },
    ],
    ['a check that did not run', { id: 'a', notRun: 'no' }, [waiver('a')], { a: 'not-run' }],
  ])('a waiver for %s', async (_name, script, waived, statuses) => {
    expect(statusesOf(await judged([script], { waived }))).toEqual(statuses);
  });

  test('a waived failure passes the run, and shows its reason', async () => {
    const report = await judged([failing('a')], { waived: [waiver('a')] });
    expect(report).toMatchObject({ exitCode: 0, checks: [{ reason: 'why a' }] });
  });

  test.each([
    ['accepts a change', trait('t', 'new', 'old'), 'passed'],
    ['holds against a return to R0', trait('t', 'old', 'old'), 'drifted'],
    ['gates a trait that R0 leaves open', trait('t', 'other'), 'drifted'],
  ])('a pin %s', async (_name, script, status) => {
    expect(statusesOf(await judged([script], { traits: { t: pin('new') } }))).toEqual({ t: status });
  });

  test('entries of unselected checks are not stale, and entries that name no check always are', async () => {
    const scripts = [{ id: 'a' }, { id: 'relay/claim' }];
    expect((await judged(scripts, { waived: [waiver('relay/claim')] }, { only: ['a'] })).exitCode).toBe(0);
    const report = await judged(
      scripts,
      { waived: [waiver('relay/clain')], traits: { a: pin('x') } },
      { only: ['a'] },
    );
    expect(report.exitCode).toBe(1);
    expect(report.checks.at(-1).findings.map(({ observed }) => observed)).toEqual([
      '"a" names no trait.',
      '"relay/clain" names no check. Did you mean "relay/claim"?',
    ]);
  });
});

describe('the file', () => {
  test.each([
    [{ formatVersion: 1, waived: [{ check: 'a' }] }, 'waived[0] needs the key "reason"'],
    [{ formatVersion: 1, waived: [{ check: 'a', reason: ' ' }] }, 'waived[0].reason must not be blank'],
    [{ formatVersion: 1, waived: [waiver('a'), waiver('a')] }, 'lists a twice'],
    [{ formatVersion: 2 }, 'formatVersion is 2, and must be 1'],
    [{ formatVersion: 1, waive: [] }, 'Did you mean "waived"?'],
    ['{"formatVersion": 1 // note\n}', 'cannot hold comments'],
    ['<<<<<<< HEAD', ':1:1: not valid JSON'],
  ])('%j is refused, and never overwritten', async (content, message) => {
    const directory = scratchProject({ [FILE]: content });
    const before = readFileSync(path.join(directory, FILE), 'utf8');
    const report = await runScripts([failing('a')], { directory, updateBaseline: true });
    expect(report).toMatchObject({ exitCode: 2, problems: [expect.stringContaining(message)] });
    expect(report.problems[0]).toContain(FILE);
    expect(readFileSync(path.join(directory, FILE), 'utf8')).toBe(before);
  });

  test('the config can name another, which may have a BOM and CRLF', async () => {
    const text = JSON.stringify({ formatVersion: 1, waived: [waiver('a')] }, null, 2).replaceAll(
      '\n',
      '\r\n',
    );
    const directory = scratchProject({ 'ci/known.json': `\ufeff${text}` });
    const config = { scripted: [failing('a')], baseline: 'ci/known.json' };
    expect((await runConformance(config, { directory, suites: [scriptedSuite] })).exitCode).toBe(0);
    const mistyped = await runConformance(
      { ...config, baseline: 'ci/know.json' },
      { directory, suites: [scriptedSuite] },
    );
    expect(mistyped.problems).toEqual([expect.stringContaining('know.json, which does not exist')]);
  });
});

describe('updating', () => {
  const read = (directory) => JSON.parse(readFileSync(path.join(directory, FILE), 'utf8'));

  test('accepts what the run saw, so that the next run passes and a new finding fails', async () => {
    const directory = scratchProject();
    const scripts = [
      failing('a'),
      failing('b', 'x', 'x', 'y'),
      trait('t', 'new', 'old'),
      trait('u', 'open'),
      trait('v', 'same', 'same'),
    ];
    expect((await runScripts(scripts, { directory, updateBaseline: true })).exitCode).toBe(0);
    const { traits, waived } = read(directory);
    expect(Object.keys(traits)).toEqual(['t', 'u']);
    expect(waived).toMatchObject([{ check: 'a' }, { finding: 'x', count: 2 }, { finding: 'y' }]);
    expect((await runScripts(scripts, { directory })).exitCode).toBe(0);
    expect(
      (await runScripts(scripts.with(1, failing('b', 'x', 'x', 'y', 'z')), { directory })).exitCode,
    ).toBe(1);
  });

  test('keeps reasons and the entries of checks that did not run, and prints what it removes', async () => {
    const kept = [waiver('a/still'), waiver('b/unselected'), waiver('a/skipped')];
    const traits = { 'a/same': pin('x'), 'a/moved': pin('x'), 'b/trait': pin('x') };
    const old = {
      $schema: 's',
      formatVersion: 1,
      traits,
      waived: [...kept, waiver('a/fixed'), waiver('gone')],
    };
    const directory = scratchProject({ [FILE]: old });
    const scripts = [
      ...[failing('a/still'), { id: 'b/unselected' }, { id: 'a/skipped', notRun: 'no' }, { id: 'a/fixed' }],
      ...[trait('a/same', 'x'), trait('a/moved', 'y'), trait('b/trait', 'y')],
    ];
    const baselineUpdated = jest.fn();
    await runScripts(scripts, {
      directory,
      updateBaseline: true,
      only: ['a/*'],
      listener: { baselineUpdated },
    });
    const moved = { value: 'y', reason: expect.stringContaining('it was x: why x') };
    const leftOut = { scripted: { checks: {}, among: ['a/still', 'a/fixed', 'a/same', 'a/moved'] } };
    expect(read(directory)).toEqual({
      ...old,
      traits: { ...traits, 'a/moved': moved },
      waived: kept,
      leftOut,
    });
    expect(baselineUpdated.mock.calls[0][1]).toEqual([
      'pinned a/moved to y',
      'removed a/fixed, which no longer fails (its reason was: why a/fixed)',
      'removed gone, which names no check (its reason was: why gone)',
      'pinned which checks apply to scripted',
    ]);
  });

  test.each([
    ['no adapter', {}],
    ['another adapter', { adapters: [{ name: 'billing', broker: 'kafka', command: ['true'] }] }],
  ])("a config with %s keeps, and names, the entries of another config's", async (_, adapters) => {
    const old = {
      formatVersion: 1,
      traits: { 'adapter/orders/lost-ack': pin('rejects') },
      waived: [
        waiver('adapter/orders/acks-all'),
        waiver('adapter/eu/orders/headers'),
        waiver('black-box/burst'),
      ],
    };
    const directory = scratchProject({
      [FILE]: { ...old, waived: [...old.waived, waiver('adapter/orders/acks')] },
    });
    const report = await runConformance(
      { scripted: [{ id: 'a' }], ...adapters },
      { directory, suites: [scriptedSuite, adapterSuite, blackBoxSuite], only: ['a'], updateBaseline: true },
    );
    expect([report.exitCode, read(directory)]).toEqual([
      0,
      { ...old, leftOut: { scripted: { checks: {} } } },
    ]);
    expect(report.unsupportedClaims.at(-1).text).toMatch(/no effect.*adapter\/orders\/acks-all/);
  });

  test.each([
    ['before it runs', (check) => ({ facts: {}, checks: [{ ...check, needs: [leftOutWhen(() => 'no')] }] })],
    ['as it runs', (check) => ({ checks: [{ ...check, run: () => Promise.reject(new LeftOut('no')) }] })],
    ['of its plan', () => ({ checks: [] })],
  ])('accepts a check that drops out %s, and keeps its waiver', async (when, leaving) => {
    const [other] = scriptedSuite.subjects([{ id: 'b' }], {});
    const suite = {
      ...scriptedSuite,
      catalogue: other.checks,
      subjects: (...given) => [
        ...scriptedSuite.subjects(...given),
        { ...other, ...leaving(other.checks[0]) },
      ],
    };
    const directory = scratchProject({
      [FILE]: { formatVersion: 1, waived: [waiver('b')], leftOut: { scripted: { checks: {} } } },
    });
    const run = (updateBaseline) =>
      runConformance({ scripted: [{ id: 'a' }] }, { directory, suites: [suite], updateBaseline });
    expect(statusesOf(await run())).toEqual({ a: 'passed', ...(when !== 'of its plan' && { b: 'drifted' }) });
    expect([(await run(true)).exitCode, (await run()).exitCode]).toEqual([0, 0]);
    expect(read(directory).waived).toEqual([waiver('b')]);
  });

  test('pins what is left out among the checks that it saw, until a check applies again', async () => {
    const directory = scratchProject();
    const run = async (out, options) => {
      const scripts = ['a', 'b', 'c', 'd'].map((id) => ({
        id,
        leftOut: out.includes(id) ? 'no' : undefined,
      }));
      return (await runScripts(scripts, { directory, ...options })).causes.flatMap(({ checks }) => checks);
    };
    expect(await run('ab')).toEqual([]);
    await run('a', { updateBaseline: true, only: ['a', 'b'] });
    expect(await run('abc')).toEqual(['b']);
    await run('c', { updateBaseline: true });
    expect(read(directory).leftOut).toEqual({ scripted: { checks: { c: 'no' } } });
    expect(await run('acd')).toEqual(['a', 'd']);
  });

  test.each([undefined, 'key'])('never turns grave harm green, with the key %s', async (key) => {
    const directory = scratchProject();
    const run = async (script, updateBaseline) =>
      (await runScripts([script], { directory, updateBaseline })).checks[0];
    const review = () =>
      writeFileSync(path.join(directory, FILE), JSON.stringify(read(directory)).replace('Recorded', 'Ours'));
    expect(await run(losing('a', key), true)).toMatchObject({
      status: 'failed',
      reason: expect.stringContaining('your own'),
    });
    review();
    expect((await run(losing('a', key))).status).toBe('waived');
    const worse = { id: 'a', findings: [{ ...losing('a', key).findings[0], harm: 'changed' }] };
    expect(await run(worse, true)).toMatchObject({
      status: 'failed',
      reason: expect.stringContaining('"harms"'),
    });
  });

  test('updates at once each keep what the others add', async () => {
    const directory = scratchProject();
    const ids = ['a', 'b', 'c', 'd'];
    const scripts = ids.map((id) => failing(id));
    const reports = await Promise.all(
      ids.map((id) => runScripts(scripts, { directory, only: [id], updateBaseline: true })),
    );
    expect(reports.map(({ exitCode }) => exitCode)).toEqual([0, 0, 0, 0]);
    expect(
      read(directory)
        .waived.map(({ check }) => check)
        .sort(),
    ).toEqual(ids);
    expect(readdirSync(directory)).toEqual([FILE]);
  });

  test('writes nothing after a problem of the run', async () => {
    const directory = scratchProject();
    const report = await runScripts([failing('a'), { id: 'b', act: 'setup-error' }], {
      directory,
      updateBaseline: true,
    });
    expect(report.problems).toContainEqual(expect.stringContaining('left as it is'));
    expect(existsSync(path.join(directory, FILE))).toBe(false);
  });
});
