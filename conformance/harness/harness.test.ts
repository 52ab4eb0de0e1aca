import { runConformance } from '../runner/run-conformance';
import { withAftermath } from './aftermath';
import { demand } from './check';
import { leftOutWhen, notRunWhen } from './needs';
import { Pulse } from './pulse';
import { Scope, TryAgain } from './scope';

/** Runs one check, whose context is its scope, beside one that passes. */
async function outcomeOf(check, { profile = 'r0', session = {} } = {}) {
  const described = { level: 'required', rule: 'A rule.', remedy: 'A remedy.' };
  const checks = [
    { ...described, id: 'probe/it', ...check },
    { ...described, id: 'probe/other', run: () => undefined },
  ];
  const open = async () => ({
    details: {},
    run: (one, scope) => one.run(scope),
    close: async () => undefined,
    ...session,
  });
  const suite = {
    key: 'probe',
    configSchema: {},
    catalogue: [],
    subjects: () => [{ kind: 'probe', name: 'probe', checks, open }],
  };
  const report = await runConformance({ probe: {} }, { directory: __dirname, suites: [suite], profile });
  const named = ({ id }) => id === 'probe/it';
  return {
    exitCode: report.exitCode,
    ...report.checks.find(named),
    claim: report.unsupportedClaims.find(named)?.text,
  };
}

const arming = (options) => ({ run: (scope) => void scope.faults.arm('cut', 'the cut', options) });

test('a check whose fault struck has its own verdict, and shows the fault', async () => {
  expect(await outcomeOf(arming({ evidence: () => 2 }))).toMatchObject({
    status: 'passed',
    faults: [{ kind: 'cut', text: 'the cut', strikes: 2 }],
  });
});

test('a check whose fault should have struck did not run, whatever its level', async () => {
  expect(await outcomeOf({ ...arming({ hint: 'Use the proxy.' }), level: 'hardening' })).toMatchObject({
    exitCode: 2,
    status: 'not-run',
    reason: 'The fault never struck: the cut. Use the proxy.',
  });
});

test('a check whose fault cannot apply is left out and named', async () => {
  expect(await outcomeOf(arming({ leftOutSince: 'it holds no connection' }))).toEqual({
    exitCode: 0,
    claim: 'probe/it is left out, since it holds no connection.',
  });
});

test('one strike in a group is enough, and none is not', async () => {
  const pair = (second) => ({
    run: ({ faults }) =>
      [0, second].forEach((count) => faults.arm('cut', 'the cut', { group: 'cuts' }).strike(count)),
  });
  expect((await outcomeOf(pair(1))).status).toBe('passed');
  expect((await outcomeOf(pair(0))).status).toBe('not-run');
});

test('harm stands although the fault missed', async () => {
  const run = (scope) => (arming().run(scope), demand(false, 'no loss', 'a loss'));
  expect((await outcomeOf({ run })).status).toBe('failed');
});

test.each([
  ['r0', 'warned', {}],
  ['strict', 'failed', {}],
  ['r0', 'warned', { leftOutSince: 'it cannot apply' }],
  ['strict', 'failed', { hint: 'It missed.' }],
])(
  'under %s, a hardening demand inside a required check leaves it %s (%j)',
  async (profile, status, miss) => {
    const run = (scope) => {
      if (Object.keys(miss).length > 0) arming(miss).run(scope);
      scope.object({ expected: 'no duplicate', observed: '88 duplicates' });
    };
    expect(await outcomeOf({ run }, { profile })).toMatchObject({
      status,
      findings: [{ level: 'hardening' }],
    });
  },
);

test('needs are held against the facts, and one that is left out is owed nothing', async () => {
  const session = { facts: { can: false } };
  const [owed, optional] = [notRunWhen, leftOutWhen].map((need) => need(({ can }) => !can && 'it cannot'));
  const run = () => undefined;
  expect(await outcomeOf({ run, needs: [owed] }, { session })).toMatchObject({
    status: 'not-run',
    exitCode: 2,
  });
  expect(await outcomeOf({ run, needs: [owed, optional] }, { session })).toMatchObject({ exitCode: 0 });
});

test('the length of a window shows in the result', async () => {
  const run = async (scope) => {
    await scope.watch('a report', 20);
    await scope.watch('a report', 30);
  };
  expect((await outcomeOf({ run })).windows).toEqual([{ what: 'a report', ms: 50 }]);
});

test('every clean-up runs, the latest first, although one fails', async () => {
  const undone = [];
  const run = (scope) => {
    scope.defer(() => undone.push('first'));
    scope.defer(() => Promise.reject(new Error('stuck')));
    scope.defer(() => undone.push('last'));
  };
  expect((await outcomeOf({ run })).reason).toMatch(/stuck/);
  expect(undone).toEqual(['last', 'first']);
});

const append = ({ log }, id = 'a') => {
  const tx = log.begin([{ id, aggregate: id, payload: '' }]);
  log.commit(tx);
  log.end(tx, 'committed');
};
const deliver = ({ log }) => log.message('delivery', { event: 'a', payload: '' });
const standStill = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

test.each([
  ['nothing', () => undefined, 'passed', []],
  [
    'a duplicate',
    (scope) => [append, deliver, deliver].forEach((step) => step(scope)),
    'warned',
    ['duplicated'],
  ],
  ['an invention', deliver, 'failed', ['invented']],
])('a check starts afresh, and %s that its first attempt saw stands', async (_, first, status, harms) => {
  const run = (scope) => {
    if (scope.attempt > 1) return;
    first(scope);
    arming().run(scope);
    throw new TryAgain('too slow');
  };
  const result = await outcomeOf({ run, level: 'hardening' });
  expect([result.status, result.findings.map(({ harm }) => harm)]).toEqual([status, harms]);
});

test('a duplicate that a stall of the suite may have caused gets no verdict', async () => {
  const run = (scope) => [append, deliver, () => standStill(600), deliver].forEach((step) => step(scope));
  expect(await outcomeOf({ run })).toMatchObject({ status: 'not-run', exitCode: 2 });
});

test.each([
  ['comes after a restart', deliver, 'stalled', 0],
  ['never comes', () => undefined, 'lost', 1],
])('in a hardening check, an event that %s is %s', async (_, restart, harm, exitCode) => {
  const run = (scope) => {
    scope.subject = { heal() {}, drain: async () => 5, restart: async () => restart(scope) };
    return withAftermath(scope, () => append(scope));
  };
  expect(await outcomeOf({ run, level: 'hardening' })).toMatchObject({ exitCode, findings: [{ harm }] });
});

test('a window stays open until the subject has polled', async () => {
  const [scope, pulse] = [new Scope(), new Pulse(20, () => true)];
  scope.pulses.add(pulse);
  pulse.beat();
  let polls = 0;
  const slowly = setInterval(() => (pulse.beat(), polls++), 150);
  await scope.watch('three polls', 60).finally(() => clearInterval(slowly));
  expect(polls).toBeGreaterThanOrEqual(3);
});

test.each([
  [-1, 'first\nsecond\n'],
  [1, 'second\n'],
  [2, undefined],
])(
  'a report quotes the output of the branch whose story it tells (%s), or else of all',
  async (told, quoted) => {
    const run = (scope) => {
      const branches = ['first\n', 'second\n', undefined].map((logTail) =>
        Object.assign(scope.branch(), { logTail }),
      );
      scope.featured = branches[told];
      demand(false, 'this', 'that');
    };
    expect((await outcomeOf({ run })).logTail).toBe(quoted);
  },
);
