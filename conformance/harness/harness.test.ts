import { runConformance } from '../runner/run-conformance';
import { demand } from './check';
import { leftOutWhen, notRunWhen } from './needs';
import { TryAgain } from './scope';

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

test('a check whose fault should have struck did not run, whatever it returns', async () => {
  expect(await outcomeOf(arming({ hint: 'Use the proxy.' }))).toMatchObject({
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
  ['r0', 2],
  ['strict', 2],
])(
  'a hardening check that did not run is never a pass, and under %s gives exit code %i',
  async (profile, exitCode) => {
    const check = { ...arming(), level: 'hardening' };
    expect(await outcomeOf(check, { profile })).toMatchObject({ status: 'not-run', exitCode });
  },
);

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

test('a check that asks for it starts afresh, with an empty ledger', async () => {
  const run = (scope) => {
    if (scope.attempt > 1) return;
    arming().run(scope);
    throw new TryAgain('too slow');
  };
  expect((await outcomeOf({ run })).status).toBe('passed');
});
