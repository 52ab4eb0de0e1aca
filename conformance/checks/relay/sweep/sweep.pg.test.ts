import { DISARM } from '../../../../test-support/disarmed-relay-faults';
import { fixtureDriver, runRelay } from '../../../../test-support/relay-fixtures';

const sweepAt = async (point, relay = fixtureDriver('reference')) =>
  (await runRelay(relay, { only: ['relay/sweep'], point })).checks[0];

afterEach(() => jest.restoreAllMocks());

test('--point repeats the one cell that a finding names', async () => {
  const relay = fixtureDriver('broken', { BROKEN_RELAY: 'hides-a-failed-insert' });
  const { rerun, sweep } = await sweepAt('first/2/error', relay);
  expect(rerun).toMatch(/--schedule \S+json/);
  expect(sweep.points.flatMap(({ cells }) => cells).filter((cell) => cell !== 'none')).toEqual(['failed']);
});

test.each([
  ['fail-query', 'first/6/error'],
  ['pause', 'first/5/pause'],
])('with %s disarmed, the cell %s is missed and the sweep does not run', async (kind, point) => {
  DISARM[kind]();
  expect(await sweepAt(point)).toMatchObject({ status: 'not-run', reason: expect.stringContaining(point) });
});
