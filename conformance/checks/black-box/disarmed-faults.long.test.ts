import path from 'node:path';
import { plainRelay } from '../../../fixtures/free-running/plain/config';
import { KINDS, passingWithout } from '../../../test-support/disarmed-black-box-faults';
import { usersOfFaults } from '../../../test-support/disarmed-relay-faults';
import { runBlackBox } from '../../../test-support/run-black-box';
import { shareServices } from '../../../test-support/shared-services';
import { postgres } from '../../services/postgres';

shareServices(postgres);

test('no black-box check passes once a kind of fault that it uses is disarmed', async () => {
  const config = plainRelay(undefined, { recoveryMs: 6000, outageMs: 1000 });
  const users = usersOfFaults(await runBlackBox({ ...config, concurrency: 6 }, ['*']));
  const passing = [];
  for (const kind of KINDS) {
    const names = users[kind].map((id) => path.basename(id));
    passing.push(...(await passingWithout(kind, config, names)).map((id) => `${id} without ${kind}`));
  }
  expect(passing).toEqual([]);
});
