import { passingWithout, usersOfFaults } from '../../../test-support/disarmed-relay-faults';
import { fixtureDriver, notPassed, runRelay } from '../../../test-support/relay-fixtures';

const relay = fixtureDriver('reference');
const SAMPLES = {
  'refuse-write': 'relay/no-send-without-claim',
  'stall-write': 'relay/fifo-behind-locked-head',
  'fail-send': 'relay/fifo-behind-pending',
  'hold-send': 'relay/live-claim-is-exclusive',
  'drop-replies': 'relay/lost-commit-reply',
  terminate: 'relay/survives-lost-connections',
  'read-only': 'relay/read-only-sessions',
  kill: 'r0/duplicate-window',
  circumstance: 'relay/no-send-on-lost-claim',
};

test('each sample passes while its fault is armed', async () => {
  const report = await runRelay(relay, { only: Object.values(SAMPLES) });
  expect(notPassed(report)).toEqual({});
  for (const [kind, id] of Object.entries(SAMPLES)) expect(usersOfFaults(report)[kind]).toContain(id);
});

test.each(Object.entries(SAMPLES))('with %s disarmed, %s does not pass', async (kind, id) => {
  expect(await passingWithout(kind, relay, [id])).toEqual([]);
});
