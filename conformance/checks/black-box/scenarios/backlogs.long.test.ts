import { plainRelay } from '../../../../fixtures/free-running/plain/config';
import { runBlackBox } from '../../../../test-support/run-black-box';
import { shareServices } from '../../../../test-support/shared-services';
import { postgres } from '../../../services/postgres';

shareServices(postgres);

// Sixty appends then outlast the window, which follows from a lease of one second.
const SLOW_APPENDS = `CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.1); RETURN NEW; END';
  CREATE TRIGGER dawdle BEFORE INSERT ON outbox FOR EACH ROW EXECUTE FUNCTION dawdle()`;

test.each([
  [undefined, 'passed'],
  ['reclaims-its-own-queue', 'failed'],
])('with slow appends, slow-backlog still watches the queue (%s has %s)', async (variant, status) => {
  const { checks } = await runBlackBox(plainRelay(variant, { sql: SLOW_APPENDS }), ['slow-backlog']);
  expect(checks).toMatchObject([{ status }]);
});
