import { passingWithout, usersOfFaults } from '../../../test-support/disarmed-relay-faults';
import { fixtureDriver, notPassed, runRelay } from '../../../test-support/relay-fixtures';
import { shareServices } from '../../../test-support/shared-services';
import { kafka } from '../../brokers/kafka/kafka-service';
import { postgres } from '../../services/postgres';
import { packageFile } from '../../support/package-file';

const HOUR_MS = 3_600_000;
const endToEnd = { module: packageFile('dist', 'fixtures', 'adapters', 'reference', 'kafka.js') };
const relay = { ...fixtureDriver('reference'), endToEnd, concurrency: 4 };

shareServices(postgres, kafka);

test(
  'no relay or end-to-end check passes once a kind of fault that it uses is disarmed',
  async () => {
    const armed = await runRelay(relay);
    expect(notPassed(armed)).toEqual({});
    const passing = [];
    for (const [kind, ids] of Object.entries(usersOfFaults(armed)))
      passing.push(...(await passingWithout(kind, relay, ids)).map((id) => `${id} without ${kind}`));
    expect(passing).toEqual([]);
  },
  HOUR_MS,
);
