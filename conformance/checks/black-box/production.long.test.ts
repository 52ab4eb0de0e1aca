import { BROKEN_FREE_RUNNING, isSlow } from '../../../fixtures/free-running/broken';
import {
  buryingRelay,
  flagRelay,
  plainRelay,
  restartingRelay,
  withApplication,
} from '../../../fixtures/free-running/plain/config';
import { freeRunningReference } from '../../../fixtures/free-running/reference/config';
import { SEEDED_FLAWS } from '../../../fixtures/free-running/seeded-flaws';
import { runBlackBox, testCaught } from '../../../test-support/run-black-box';
import { objections } from '../../../test-support/run-project';
import { scratchProject } from '../../../test-support/scratch-project';
import { shareServices } from '../../../test-support/shared-services';
import { readSchedule } from '../../config/read-schedule';
import { postgres } from '../../services/postgres';
import { packageFile } from '../../support/package-file';

shareServices(postgres);

for (const [name, broken] of Object.entries(BROKEN_FREE_RUNNING)) if (isSlow(name)) testCaught(name, broken);

const redrive = packageFile('dist/fixtures/free-running/reference/redrive.js');
const soon = { recoveryMs: 6000 };

test.concurrent.each([
  ...Object.values(SEEDED_FLAWS).map(({ subject, words }) => [subject, plainRelay(subject, soon), words]),
  ...['stores-after-commit', 'stores-when-a-send-fails'].map((name) => [
    name,
    withApplication(name, soon),
    'missing',
  ]),
])('the sweep alone catches %s', async (_, config, anomaly) => {
  const { checks } = await runBlackBox({ ...config, concurrency: 2 }, ['sweep']);
  expect(checks[0].status).toBe('failed');
  expect(checks[0].findings[0].key).toMatch(new RegExp(`${anomaly}$`));
});

test.concurrent.each([
  [flagRelay('lowers-its-flag-late', soon), 1, /^Without step [34] at that point, every event arrives/],
  [restartingRelay('parks-its-claims-at-start', { recoveryMs: 11_000 }), 2, /^Without step \d or step/],
  [
    plainRelay('orders-by-transaction', { sql: 'ALTER TABLE outbox ADD began_at timestamptz DEFAULT now()' }),
    3,
    /the order holds/,
  ],
])('with no flag, the sweep finds a schedule and cuts it down (%#)', async (config, mostSteps, moral) => {
  const outDirectory = scratchProject();
  const { checks } = await runBlackBox({ ...config, concurrency: 3 }, ['sweep'], { outDirectory });
  expect(checks[0].story.at(-1)).toMatch(moral);
  expect(readSchedule(/--schedule '(.+?)'/.exec(checks[0].rerun)[1]).steps.length).toBeLessThanOrEqual(
    mostSteps,
  );
});

test.each([
  ['sweep', flagRelay('lowers-its-flag-first', { leaseMs: 3000 })],
  ['sweep', restartingRelay('frees-its-claims-at-start')],
  ['sweep', buryingRelay('in-one-step')],
  [
    'replay',
    { ...freeRunningReference('http'), replay: { command: [process.execPath, redrive, '{{eventId}}'] } },
  ],
])('a sound twin passes the %s (%#)', async (name, config) => {
  expect(objections(await runBlackBox({ ...config, concurrency: 4 }, [name]))).toEqual([]);
});

const global = {
  ordering: 'global',
  orderWithinTransaction: true,
  instances: 'standby',
  poison: 'blocks-all',
};

test.each([
  ['the plain relay', plainRelay(undefined, { leaseMs: 3000, pooler: 'transaction' })],
  ['a writer that sends', withApplication('stores-and-sends', { headStart: '2 s', leaseMs: 3000 })],
  ['locked batches in a global order', plainRelay('locking-batches', global)],
])('%s passes every check that applies', async (_, config) => {
  expect(objections(await runBlackBox({ ...config, concurrency: 4 }, ['*']))).toEqual([]);
});

test('where a rival instance reads the same row, the sweep still strikes at every point', async () => {
  const config = { ...plainRelay('lists-every-unsent-row', { leaseMs: 3000 }), concurrency: 4 };
  expect(objections(await runBlackBox(config, ['sweep']))).toEqual([]);
});

test('the rows of the catalogue are not taken for a backlog in memory', async () => {
  const config = plainRelay('reading-the-catalogue', { leaseMs: 8000 });
  expect(objections(await runBlackBox(config, ['large-backlog']))).toEqual([]);
});
