import {
  labelledRelay,
  NOTIFYING,
  plainRelay,
  withApplication,
} from '../../../fixtures/free-running/plain/config';
import { leftOut, runBlackBox } from '../../../test-support/run-black-box';
import { objections } from '../../../test-support/run-project';

jest.setTimeout(300_000);

const headers = { 'correlation-id': '{{correlationId}}' };
const sender = withApplication('stores-and-sends', { headStart: '2 s', leaseMs: 2000, recoveryMs: 10_000 });

// The reference is the twin of the other broken relays.
test.concurrent.each([
  ['a leader', plainRelay('leading', { instances: 'standby' }), ['lost-sessions']],
  ['concurrent sends', plainRelay('concurrent'), ['self-overtake']],
  ['a slot', plainRelay('with-a-slot'), ['idle-slot']],
  ['labels', labelledRelay('labelling', { metadata: { headers } }), ['metadata', 'unknown-event-type']],
  ['a writer that sends', sender, ['writer-sends', 'delivers-committed', 'crash-mid-send']],
  ['a writer that writes after its commit', withApplication('writes-again-after-commit'), ['poll-error']],
  ['a short time-out', plainRelay('impatient', { recoveryMs: 8000 }), ['stale-write']],
  ['notifications', plainRelay('listening', { sql: NOTIFYING }), ['dropped-connections']],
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

test.concurrent('duplicates that no fault explains warn under r0, even in a required check', async () => {
  const config = withApplication('sends-beside-the-relay');
  const { checks, exitCode } = await runBlackBox(config, ['delivers-committed'], { profile: 'r0' });
  expect(exitCode).toBe(0);
  expect(checks).toMatchObject([{ status: 'warned', findings: [{ key: 'unexplained-duplicate' }] }]);
});

test.concurrent('the sweep names the statement after which a killed writer lost its event', async () => {
  const config = withApplication('stores-after-commit', { recoveryMs: 5000 });
  const { checks } = await runBlackBox(config, ['sweep'], { point: 'first/3/kill' });
  expect(checks[0].findings).toMatchObject([
    { expected: expect.stringContaining(`with a kill after the writer's statement "commit"`) },
  ]);
  expect(checks[0].rerun).toContain('--seed 1 --point first/3/kill');
  expect(checks[0].sweep.points[2].cells).toEqual(['none', 'none', 'none', 'failed', 'none']);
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
