import { freeRunningReference } from '../../../../fixtures/free-running/reference/config';
import { runBlackBox } from '../../../../test-support/run-black-box';
import { shareServices } from '../../../../test-support/shared-services';
import { postgres } from '../../../services/postgres';

shareServices(postgres);

// The deadline begins with the third attempt, at 6 s. So the first ends at 15 s, and the second at 24 s.
test.each([
  [7, 'passed'],
  [100, 'failed'],
])('a relay that gives up on poison after %i attempts, 3 s apart, has %s', async (maxAttempts, status) => {
  const { relay, promises, ...rest } = freeRunningReference('http');
  const SETTINGS = JSON.stringify({ maxAttempts, retryDelayMs: 2750, maxRetryDelayMs: 2750 });
  const config = {
    ...rest,
    relay: { ...relay, env: { SETTINGS } },
    promises: { ...promises, recoveryMs: 9000 },
  };
  expect((await runBlackBox(config, ['poison'])).checks).toMatchObject([{ status }]);
});
