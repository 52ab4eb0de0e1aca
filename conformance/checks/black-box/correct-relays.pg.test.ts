import path from 'node:path';
import { plainRelay } from '../../../fixtures/free-running/plain/config';
import { freeRunningReference } from '../../../fixtures/free-running/reference/config';
import { leftOut, runBlackBox } from '../../../test-support/run-black-box';
import { objections } from '../../../test-support/run-project';
import { checkHistory } from '../../history/check-history';
import { loadHistory } from '../../history/history-file';
import { TemporaryDirectory } from '../../services/local';
import { packageFile } from '../../support/package-file';
import { SCENARIOS } from './scenarios';

const reference = freeRunningReference('http');
/** These allow no duplicate, so a claim must not expire merely because the machine is slow. */
const ONCE_ONLY = 'competing-instances|graceful-shutdown|transaction-pooler';

test.concurrent('the reference passes every scenario', async () => {
  const quick = { ...reference, backlogEvents: 1000, promises: { ...reference.promises, outageMs: 4000 } };
  const patient = { ...reference, relay: { ...reference.relay, env: { LEASE_MS: '8000' } } };
  const reports = await Promise.all([
    runBlackBox({ ...quick, concurrency: 5 }, [`!(${ONCE_ONLY}|random-run)`]),
    runBlackBox({ ...patient, concurrency: 3 }, [`@(${ONCE_ONLY})`]),
  ]);
  expect(reports.flatMap(objections)).toEqual([]);
  expect(reports.flatMap(leftOut)).toEqual(
    ['order-of-close-timestamps', 'writer-sends', 'self-overtake', 'idle-slot', 'retention', 'replay'].sort(),
  );
  const sweep = reports[0].checks.find(({ id }) => id === 'black-box/sweep');
  expect(sweep.summary).toMatch(/^\d+ points; schedules played: \d+, of up to [23] steps/);
});

test.concurrent(
  'the reference comes through a short soak, whose saved history is judged the same again',
  async () => {
    const out = new TemporaryDirectory('soak');
    const randomRun = { events: 1200, faults: 12, aggregates: 100, longestFaultMs: 600 };
    const report = await runBlackBox({ ...reference, randomRun }, ['random-run'], { outDirectory: out.path });
    const { header, entries } = await loadHistory(
      path.join(out.path, 'histories', 'random-run.jsonl'),
    ).finally(() => out.remove());
    const { violations, totals, complete } = checkHistory(entries, header.terms);
    expect(objections(report)).toEqual([]);
    expect({ violations, complete }).toEqual({ violations: [], complete: true });
    expect(totals.committed).toBeGreaterThan(900);
    expect(report.checks[0].summary).toContain(`${totals.rolledBack} rolled back, ${totals.unknown} unknown`);
  },
);

test.concurrent('a relay that posts locked batches in a global order raises no alarm', async () => {
  const promises = {
    ordering: 'global',
    orderWithinTransaction: true,
    instances: 'standby',
    poison: 'blocks-all',
  };
  const report = await runBlackBox(
    { ...plainRelay('locking-batches', promises), concurrency: 5 },
    SCENARIOS.slice(
      0,
      SCENARIOS.findIndex(({ id }) => id === 'black-box/sweep'),
    ).map(({ id }) => path.basename(id)),
  );
  expect(objections(report)).toEqual([]);
  expect(report.checks).toHaveLength(21);
});

// By itself, since its lease is short.
test('the plain relay passes what its broken variants fail', async () => {
  const names = [
    'random-run',
    'failed-send',
    'poison',
    'order-*',
    'hung-send',
    'batch-lease',
    'time-zones',
    'lost-commit-reply',
  ];
  expect(objections(await runBlackBox({ ...plainRelay(), concurrency: 5 }, names))).toEqual([]);
});

test('a whole relay driver serves as the way to append', async () => {
  const append = { module: packageFile('dist/fixtures/relays/reference/driver.js') };
  expect(objections(await runBlackBox({ ...reference, append }, ['late-commit']))).toEqual([]);
});

test.each([
  [{ setup: { sql: 'CREATE TABEL outbox ()' } }, /blackBox.setup failed: .*syntax error/],
  [{ append: { sql: 'INSERT INTO outbox (body) VALUES ({{payload}})' } }, /append failed: column "body"/],
  [{ relay: { command: ['no-such-program'] } }, /did not start: the relay could not be started/],
  [{ relay: { command: ['sh', '-c', 'echo no licence; exit 3'] } }, /exited with code 3[^]*no licence/],
  [
    { relay: { command: ['sleep', '600'], startTimeoutMs: 2000 } },
    /nothing reached the destination within 2000 ms/,
  ],
])('a subject that does not start gets no verdict, and one message (%#)', async (change, message) => {
  const report = await runBlackBox({ ...plainRelay(), ...change }, ['burst', 'late-commit']);
  expect(report).toMatchObject({ exitCode: 2, problems: [expect.stringMatching(message)] });
});
