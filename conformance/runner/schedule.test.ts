import { statusesOf } from '../../test-support/scripted-run';
import { deferred } from '../support/waiting';
import { demand, NotRun, SetupError } from '../harness/check';
import { runConformance } from './run-conformance';

const wrong = () => demand(false, 'right', 'wrong');

function subject(name, runs, { concurrency, ...overrides } = {}) {
  const close = jest.fn(async () => undefined);
  return {
    kind: 'test',
    name,
    close,
    checks: Object.entries(runs).map(([id, run]) => ({ id, level: 'required', rule: 'r', remedy: 'f', run })),
    open: jest.fn(async () => ({ details: { version: '1' }, concurrency, run: (one) => one.run(), close })),
    ...overrides,
  };
}

function run(subjects, { services, ...options } = {}) {
  const suites = [{ key: 'test', title: 'Test', configSchema: {}, catalogue: [], subjects: () => subjects }];
  return runConformance({ test: {}, services }, { directory: __dirname, suites, ...options });
}

test('checks run side by side, and are reported in catalogue order', async () => {
  const second = deferred();
  const ended = [];
  const listener = { checkEnded: ({ id }) => ended.push(id) };
  const one = subject('s', { a: () => second.promise, b: second.resolve }, { concurrency: 2 });
  const report = await run([one], { listener });
  expect(ended).toEqual(['a', 'b']);
  expect(report.subjects).toEqual([{ kind: 'test', name: 's', details: { version: '1' } }]);
});

test.each([
  [{}, ['short', 'long', 'middling']],
  [{ bail: true }, ['short', 'middling', 'long']],
])('with %j, checks start in the order %j', async (options, order) => {
  const started = [];
  const one = subject('s', { short: jest.fn(), middling: jest.fn(), long: jest.fn() }, { concurrency: 2 });
  [one.checks[1].seconds, one.checks[2].seconds] = [5, 50];
  await run([one], { ...options, listener: { checkStarted: (id) => started.push(id) } });
  expect(started).toEqual(order);
});

test.each([
  [undefined, 3],
  [2, 2],
  [9, 3],
])('a limit of %s lets %i of a session of 3 run at once', async (concurrency, most) => {
  const widths = [];
  let running = 0;
  const check = async () => {
    widths.push(++running);
    await new Promise(setImmediate);
    running--;
  };
  await run([subject('s', { a: check, b: check, c: check, d: check }, { concurrency: 3 })], { concurrency });
  expect(Math.max(...widths)).toBe(most);
});

test('bail stops at the first failure in catalogue order, even when a later one ends first', async () => {
  const later = deferred();
  const never = jest.fn();
  const failsFirst = () => {
    setImmediate(later.resolve);
    wrong();
  };
  const runs = { a: () => later.promise, b: () => later.promise.then(wrong), c: failsFirst, d: never };
  const first = subject('first', runs, { concurrency: 3 });
  const second = subject('second', { e: never });
  const report = await run([first, second], { bail: true });
  expect(statusesOf(report)).toEqual({ a: 'passed', b: 'failed', c: 'not-run', d: 'not-run', e: 'not-run' });
  expect(report).toMatchObject({ exitCode: 1, incomplete: true, problems: [] });
  expect(never).not.toHaveBeenCalled();
  expect(second.open).not.toHaveBeenCalled();
  expect(first.close).toHaveBeenCalledTimes(1);
});

test('bail does not stop at a drift, a warning, a waiver or a check that did not run', async () => {
  const one = subject('s', {
    drift: () => ({ trait: 'new' }),
    warn: wrong,
    waive: wrong,
    skip: () => Promise.reject(new NotRun('no')),
    last: () => undefined,
  });
  Object.assign(one.checks[0], { level: 'trait', r0: 'old' });
  one.checks[1].level = 'hardening';
  const baseline = { formatVersion: 1, waived: [{ check: 'waive', reason: 'known' }] };
  const report = await run([one], { bail: true, baseline });
  expect(Object.values(statusesOf(report))).toEqual(['drifted', 'warned', 'waived', 'not-run', 'passed']);
});

test.each([
  [new NotRun('no Kafka'), 0],
  [new SetupError('no driver'), 2],
  [new TypeError('a bug'), 2],
])('a subject that does not open (%s) spares the others, and still concludes', async (error, exitCode) => {
  const conclude = jest.fn(() => ({ unsupportedClaims: [{ id: 'own', text: 'Its own claim.' }] }));
  const broken = subject('broken', { a: wrong, b: wrong }, { open: () => Promise.reject(error), conclude });
  const report = await run([broken, subject('fine', { c: () => undefined })], { allowIncomplete: true });
  expect(statusesOf(report)).toEqual({ a: 'not-run', b: 'not-run', c: 'passed' });
  expect(report.exitCode).toBe(exitCode);
  expect(report.problems).toHaveLength(exitCode / 2);
  expect(conclude).toHaveBeenCalledTimes(1);
  expect(report.unsupportedClaims).toContainEqual({ id: 'own', text: 'Its own claim.' });
});

test('a subject that does not close leaves no verdict', async () => {
  const one = subject('s', { a: () => undefined });
  one.close.mockRejectedValue(new Error('stuck'));
  const problems = [expect.stringMatching(/clean-up of s.*stuck/)];
  expect(await run([one])).toMatchObject({ exitCode: 2, problems });
});

test('only opens the subjects it selects, by either id', async () => {
  const named = (name) => subject(name, { 'x/a': () => undefined }, { reportedId: (id) => `${name}/${id}` });
  const [one, two] = [named('one'), named('two')];
  expect(statusesOf(await run([one, two], { only: ['two/*'] }))).toEqual({ 'two/x/a': 'passed' });
  expect(one.open).not.toHaveBeenCalled();
  expect((await run([one, two], { only: ['x/a'] })).checks).toHaveLength(2);
  expect((await run([one, one])).problems).toEqual([expect.stringContaining('both report one/x/a')]);
});

test('a failure caused by an interruption is not held against the subject', async () => {
  const controller = new AbortController();
  const interrupted = () => {
    controller.abort('Interrupted.');
    wrong();
  };
  const one = subject('s', { a: () => undefined, b: interrupted, c: wrong });
  const report = await run([one], { signal: controller.signal, allowIncomplete: true });
  expect(statusesOf(report)).toEqual({ a: 'passed', b: 'not-run', c: 'not-run' });
  expect(report).toMatchObject({ exitCode: 2, problems: ['Interrupted.'] });
  expect(one.close).toHaveBeenCalledTimes(1);
});

test("a service's password is in no result", async () => {
  const url = 'postgres://app:correct-horse@127.0.0.1/app';
  const open = async ({ services }) => {
    await services.get({ name: 'postgres', probe: async () => '17' });
    const runCheck = (check, journal) => {
      journal.logTail = url;
      journal.record('worker', 'action', url);
      return check.run();
    };
    return { details: {}, run: runCheck, close: () => Promise.reject(new Error(url)) };
  };
  const runs = { a: () => demand(false, url, url), b: () => Promise.reject(new SetupError(url)) };
  const report = await run([subject('s', runs, { open })], { services: { postgres: { url } } });
  expect(report.services).toEqual([{ name: 'postgres', source: 'url', version: '17' }]);
  expect(report.checks[0].logTail).toContain('app:***@');
  expect(JSON.stringify(report)).not.toContain('correct-horse');
});
