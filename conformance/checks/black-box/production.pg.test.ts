import { behindAShell, labelledRelay, NOTIFYING } from '../../../fixtures/free-running/plain/config';
import { PATIENT, plainRelay, withApplication } from '../../../fixtures/free-running/plain/config';
import { leftOut, runBlackBox } from '../../../test-support/run-black-box';
import { objections } from '../../../test-support/run-project';

const headers = { 'correlation-id': '{{correlationId}}' };
const sender = withApplication('stores-and-sends', { headStart: '2 s', leaseMs: 2000, recoveryMs: 10_000 });

// The reference is the twin of the other broken relays.
test.concurrent.each([
  ['a leader', plainRelay('leading', { instances: 'standby' }), ['lost-sessions']],
  ['concurrent sends', plainRelay('concurrent'), ['self-overtake']],
  ['a slot', plainRelay('with-a-slot', { env: PATIENT }), ['idle-slot']],
  ['labels', labelledRelay('labelling', { metadata: { headers } }), ['metadata', 'unknown-event-type']],
  ['a writer that sends', sender, ['writer-sends', 'delivers-committed', 'crash-mid-send']],
  ['a writer that writes after its commit', withApplication('writes-again-after-commit'), ['poll-error']],
  ['a short time-out', plainRelay('impatient', { recoveryMs: 8000 }), ['stale-write']],
  ['notifications', plainRelay('listening', { sql: NOTIFYING }), ['dropped-connections']],
  ['a wrapper', behindAShell(plainRelay(undefined, { leaseMs: 8000 })), ['graceful-shutdown']],
  [
    'a start that outlasts recoveryMs',
    plainRelay('starting-slowly', { recoveryMs: 4000, env: { START_MS: '5000' } }),
    ['crash-mid-send'],
  ],
  ['a clean-up', plainRelay('purging', { retentionMs: 7 * 86_400_000 }), ['retention', 'old-rows']],
  ['gzip', plainRelay('compressing'), ['failed-send']],
  [
    'snapshots',
    plainRelay('locking-batches', {
      instances: 'standby',
      env: { PGOPTIONS: '-c default_transaction_isolation=repeatable\\ read' },
    }),
    ['failing-marks'],
  ],
])('a sound design passes: %s', async (_, config, names) => {
  const report = await runBlackBox({ ...config, concurrency: 3 }, names);
  expect(objections(report)).toEqual([]);
  expect(report.checks).toHaveLength(names.length);
});

test.concurrent('with no takeover, the checks of one are left out, and cost no verdict', async () => {
  const config = { ...plainRelay(undefined, { leaseMs: 600_000, recoveryMs: 3000 }), concurrency: 3 };
  const report = await runBlackBox(config, ['stale-write', 'batch-lease', 'exact-json']);
  expect(leftOut(report)).toEqual(['batch-lease', 'stale-write']);
  expect(report).toMatchObject({ exitCode: 0, checks: [{ id: 'black-box/exact-json' }] });
});

test.concurrent('an append that throws in the random run is counted apart, and warns under r0', async () => {
  const { checks, exitCode } = await runBlackBox(withApplication('fails-now-and-then'), ['random-run'], {
    profile: 'r0',
  });
  expect([exitCode, checks[0].status]).toEqual([0, 'warned']);
  expect(checks[0].summary).toMatch(/\d+ not appended \(the first error: no such order\)/);
  expect(checks[0].findings).toContainEqual(
    expect.objectContaining({ key: 'append-error', observed: expect.stringContaining('no such order') }),
  );
});

test.concurrent.each([
  ['sends-beside-the-relay', 'delivers-committed', 1, 'duplicated'],
  ['sends-beside-the-relay', 'exact-json', 0, 'duplicated'],
  ['sends-before-commit', 'exact-json', 1, 'invented'],
])('under r0, %s in %s gives exit code %i, for being %s', async (name, check, exitCode, harm) => {
  const report = await runBlackBox(withApplication(name), [check], { profile: 'r0' });
  expect(report).toMatchObject({ exitCode, causes: [{ harm }] });
});

test.concurrent.each([
  ['calls-a-function', 'first/1/kill'],
  ['writes-in-a-cte', 'first/1/lost-reply'],
  ['chains-its-commits', 'first/4/kill'],
])('the commit of a writer that %s is read from the wire', async (name, point) => {
  const { checks } = await runBlackBox(withApplication(name), ['sweep'], { point });
  expect(checks).toMatchObject([
    {
      status: 'passed',
      faults: expect.arrayContaining([
        expect.objectContaining({
          text: expect.stringMatching(/writer's statement "(SELECT place|WITH|COMMIT AND)/),
        }),
      ]),
    },
  ]);
});

test.concurrent('another encoding is named as the cause, and read through decode', async () => {
  const config = plainRelay('in-utf-16');
  const unread = await runBlackBox(config, ['exact-json']);
  expect(unread).toMatchObject({ exitCode: 2, problems: [expect.stringContaining('destination.decode')] });
  const destination = { kind: 'http', decode: (body) => body.toString('utf16le') };
  expect(objections(await runBlackBox({ ...config, destination }, ['exact-json']))).toEqual([]);
});

test.concurrent(
  'a relay that polls and never delivers fails once, with its log, long before its start times out',
  async () => {
    const config = plainRelay('reads-another-table', { recoveryMs: 1000 });
    const patient = { ...config, relay: { ...config.relay, startTimeoutMs: 3_600_000 } };
    const { checks, exitCode } = await runBlackBox(patient, ['poll-error', 'exact-json'], { profile: 'r0' });
    expect(exitCode).toBe(1);
    expect(checks).toMatchObject([
      {
        status: 'failed',
        logTail: expect.stringContaining('Nothing to send.'),
        findings: [{ observed: expect.stringMatching(/kept running "WITH due/) }],
      },
      { status: 'not-run' },
    ]);
  },
);
