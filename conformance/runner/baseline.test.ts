import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { scriptedSuite } from '../../fixtures/scripted/suite';
import { read, scratchProject } from '../../test-support/scratch-project';
import { failing, losing, runScripts, statusesOf, trait } from '../../test-support/scripted-run';
import { adapterSuite } from '../checks/adapter/suite';
import { blackBoxSuite } from '../checks/black-box/suite';
import { leftOutWhen } from '../harness/needs';
import { LeftOut } from '../support/errors';
import { runConformance } from './run-conformance';

const FILE = 'outbox-conformance.baseline.json';
const STALE = 'baseline/entries-current';
const waiver = (check, finding, count) => ({ check, finding, count, reason: `why ${finding ?? check}` });
const baselineIn = (directory) => JSON.parse(read(directory, FILE));
const update = (scripts, directory, more) =>
  runScripts(scripts, { directory, updateBaseline: true, ...more });
const pin = (value) => ({ value, reason: `why ${value}` });
const judged = (scripts, entries, options) =>
  runScripts(scripts, { baseline: { formatVersion: 1, ...entries }, ...options });

describe('judging', () => {
  const unreviewed = { check: 'a', reason: 'Recorded by --update-baseline: x' };

  test.each([
    ['a whole check', failing('a'), [waiver('a')], 'waived'],
    ['every finding', failing('a', 'x', 'y'), [waiver('a', 'x'), waiver('a', 'y')], 'waived'],
    ['one finding of two', failing('a', 'x', 'y'), [waiver('a', 'x')], 'failed'],
    ['a key that has gained a finding', failing('a', 'x', 'x'), [waiver('a', 'x')], 'failed'],
    ['a key with its count', failing('a', 'x', 'x'), [waiver('a', 'x', 2)], 'waived'],
    ['a count that is too high', failing('a', 'x'), [waiver('a', 'x', 2)], 'waived', STALE],
    ['a finding that is gone', failing('a', 'y'), [waiver('a', 'x')], 'failed', STALE],
    ['a check that passes', { id: 'a' }, [waiver('a')], 'passed', STALE],
    ['a drift', trait('a', 'new', 'old'), [waiver('a')], 'drifted', STALE],
    ['harm, by a person', losing('a'), [waiver('a')], 'waived'],
    ['another harm', losing('a', { key: 'x' }), [{ ...waiver('a', 'x'), harms: ['leaked'] }], 'failed'],
    ['harm, by nobody', losing('a'), [unreviewed], 'failed'],
    ['a check that did not run', { id: 'a', notRun: 'no' }, [waiver('a')], 'not-run'],
  ])('a waiver for %s', async (_name, script, waived, a, stale = undefined) => {
    expect(statusesOf(await judged([script], { waived }))).toEqual({
      a,
      ...(stale && { [stale]: 'failed' }),
    });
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
    const unknown = { waived: [waiver('relay/clain')], traits: { a: pin('x') } };
    const report = await judged(scripts, unknown, { only: ['a'] });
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
    const before = read(directory, FILE);
    const report = await update([failing('a')], directory);
    expect(report).toMatchObject({ exitCode: 2, problems: [expect.stringContaining(message)] });
    expect(report.problems[0]).toContain(FILE);
    expect(read(directory, FILE)).toBe(before);
  });

  test('the config can name another, which may have a BOM and CRLF', async () => {
    const text = JSON.stringify({ formatVersion: 1, waived: [waiver('a')] }, null, 2);
    const directory = scratchProject({ 'ci/known.json': `\ufeff${text.replaceAll('\n', '\r\n')}` });
    const run = (baseline) =>
      runConformance({ scripted: [failing('a')], baseline }, { directory, suites: [scriptedSuite] });
    expect((await run('ci/known.json')).exitCode).toBe(0);
    expect((await run('ci/know.json')).problems).toEqual([
      expect.stringContaining('know.json, which does not exist'),
    ]);
  });
});

describe('updating', () => {
  test('accepts what the run saw, so that the next run passes and a new finding fails', async () => {
    const directory = scratchProject();
    const observed = [trait('t', 'new', 'old'), trait('u', 'open'), trait('v', 'same', 'same')];
    const scripts = [failing('a'), failing('b', 'x', 'x', 'y'), ...observed];
    expect((await update(scripts, directory)).exitCode).toBe(0);
    const { traits, waived } = baselineIn(directory);
    expect(Object.keys(traits)).toEqual(['t', 'u']);
    expect(waived).toMatchObject([{ check: 'a' }, { finding: 'x', count: 2 }, { finding: 'y' }]);
    expect((await runScripts(scripts, { directory })).exitCode).toBe(0);
    const worse = scripts.with(1, failing('b', 'x', 'x', 'y', 'z'));
    expect((await runScripts(worse, { directory })).exitCode).toBe(1);
  });

  test('keeps reasons and the entries of checks that did not run, and prints what it removes', async () => {
    const kept = [waiver('a/still'), waiver('b/unselected'), waiver('a/skipped')];
    const traits = { 'a/same': pin('x'), 'a/moved': pin('x'), 'b/trait': pin('x') };
    const waived = [...kept, waiver('a/fixed'), waiver('gone')];
    const old = { $schema: 's', formatVersion: 1, traits, waived };
    const directory = scratchProject({ [FILE]: old });
    const scripts = [
      ...[failing('a/still'), { id: 'b/unselected' }, { id: 'a/skipped', notRun: 'no' }, { id: 'a/fixed' }],
      ...[trait('a/same', 'x'), trait('a/moved', 'y'), trait('b/trait', 'y')],
    ];
    const baselineUpdated = jest.fn();
    await update(scripts, directory, { only: ['a/*'], listener: { baselineUpdated } });
    const moved = { value: 'y', reason: expect.stringContaining('it was x: why x') };
    const leftOut = { scripted: { checks: {}, among: ['a/still', 'a/fixed', 'a/same', 'a/moved'] } };
    const changed = { traits: { ...traits, 'a/moved': moved }, waived: kept, leftOut };
    expect(baselineIn(directory)).toEqual({ ...old, ...changed });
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
    const ids = ['adapter/orders/acks-all', 'adapter/eu/orders/headers', 'black-box/burst'];
    const traits = { 'adapter/orders/lost-ack': pin('rejects') };
    const old = { formatVersion: 1, traits, waived: ids.map((id) => waiver(id)) };
    const directory = scratchProject({
      [FILE]: { ...old, waived: [...old.waived, waiver('adapter/orders/acks')] },
    });
    const report = await runConformance(
      { scripted: [{ id: 'a' }], ...adapters },
      { directory, suites: [scriptedSuite, adapterSuite, blackBoxSuite], only: ['a'], updateBaseline: true },
    );
    expect(report.exitCode).toBe(0);
    expect(baselineIn(directory)).toEqual({ ...old, leftOut: { scripted: { checks: {} } } });
    expect(report.unsupportedClaims.at(-1).text).toMatch(/no effect.*adapter\/orders\/acks-all/);
  });

  test.each([
    ['before it runs', (check) => ({ facts: {}, checks: [{ ...check, needs: [leftOutWhen(() => 'no')] }] })],
    ['as it runs', (check) => ({ checks: [{ ...check, run: () => Promise.reject(new LeftOut('no')) }] })],
    ['of its plan', () => ({ checks: [] })],
  ])('accepts a check that drops out %s, and keeps its waiver', async (when, leaving) => {
    const [other] = scriptedSuite.subjects([{ id: 'b' }], {});
    const dropping = { ...other, ...leaving(other.checks[0]) };
    const subjects = (...given) => [...scriptedSuite.subjects(...given), dropping];
    const suite = { ...scriptedSuite, catalogue: other.checks, subjects };
    const directory = scratchProject({
      [FILE]: { formatVersion: 1, waived: [waiver('b')], leftOut: { scripted: { checks: {} } } },
    });
    const run = (updateBaseline) =>
      runConformance({ scripted: [{ id: 'a' }] }, { directory, suites: [suite], updateBaseline });
    expect(statusesOf(await run())).toEqual({ a: 'passed', ...(when !== 'of its plan' && { b: 'drifted' }) });
    expect([(await run(true)).exitCode, (await run()).exitCode]).toEqual([0, 0]);
    expect(baselineIn(directory).waived).toEqual([waiver('b')]);
  });

  test('pins what is left out among the checks that it saw, until a check applies again', async () => {
    const directory = scratchProject();
    const run = async (out, options) => {
      const scripts = [...'abcd'].map((id) => ({ id, leftOut: out.includes(id) ? 'no' : undefined }));
      return (await runScripts(scripts, { directory, ...options })).causes.flatMap(({ checks }) => checks);
    };
    expect(await run('ab')).toEqual([]);
    await run('a', { updateBaseline: true, only: ['a', 'b'] });
    expect(await run('abc')).toEqual(['b']);
    await run('c', { updateBaseline: true });
    expect(baselineIn(directory).leftOut).toEqual({ scripted: { checks: { c: 'no' } } });
    expect(await run('acd')).toEqual(['a', 'd']);
  });

  test.each([undefined, 'key'])('never turns grave harm green, with the key %s', async (key) => {
    const directory = scratchProject();
    const run = async (script, updateBaseline) =>
      (await runScripts([script], { directory, updateBaseline })).checks[0];
    const review = () =>
      writeFileSync(
        path.join(directory, FILE),
        JSON.stringify(baselineIn(directory)).replace('Recorded', 'Ours'),
      );
    const failedFor = (words) => ({ status: 'failed', reason: expect.stringContaining(words) });
    expect(await run(losing('a', { key }), true)).toMatchObject(failedFor('your own'));
    review();
    expect((await run(losing('a', { key }))).status).toBe('waived');
    const worse = losing('a', { key, harm: 'changed' });
    expect(await run(worse, true)).toMatchObject(failedFor('"harms"'));
  });

  test('updates at once each keep what the others add', async () => {
    const directory = scratchProject();
    const ids = ['a', 'b', 'c', 'd'];
    const scripts = ids.map((id) => failing(id));
    const reports = await Promise.all(ids.map((id) => update(scripts, directory, { only: [id] })));
    expect(reports.map(({ exitCode }) => exitCode)).toEqual([0, 0, 0, 0]);
    const { waived } = baselineIn(directory);
    expect(waived.map(({ check }) => check).sort()).toEqual(ids);
    expect(readdirSync(directory)).toEqual([FILE]);
  });

  test('writes nothing after a problem of the run', async () => {
    const directory = scratchProject();
    const report = await update([failing('a'), { id: 'b', act: 'setup-error' }], directory);
    expect(report.problems).toContainEqual(expect.stringContaining('left as it is'));
    expect(existsSync(path.join(directory, FILE))).toBe(false);
  });
});
