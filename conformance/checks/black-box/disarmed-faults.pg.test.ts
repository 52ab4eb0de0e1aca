import { plainRelay } from '../../../fixtures/free-running/plain/config';
import { passingWithout } from '../../../test-support/disarmed-black-box-faults';

// The kinds that only this suite has. The long tests try every check with every kind.
test.each([
  ['fail-query', 'poll-error'],
  ['black-hole', 'silent-link'],
  ['read-only', 'read-only-sessions'],
  ['pause', 'order-behind-slow-send'],
])('with %s disarmed, %s does not pass', async (kind, name) => {
  expect(await passingWithout(kind, plainRelay(undefined, { recoveryMs: 2000 }), [name])).toEqual([]);
});
