import { testCorrectRelays } from '../../../test-support/correct-relays';
import { runRelay, variantDriver } from '../../../test-support/relay-fixtures';
import { packageFile } from '../../support/package-file';
import { RELAY_CHECKS } from './catalogue';

testCorrectRelays(RELAY_CHECKS.filter(({ level }) => level !== 'hardening').map(({ id }) => id));

const IMPATIENT = `require(${JSON.stringify(packageFile('dist/fixtures/relays/plain/impatient.js'))}).impatient`;
const SCRUBS_ITS_LOG = `{
  logger: (logger) => ({ error: (fields, text) => logger.error({ ...fields, stack_trace: fields.stack_trace.split(':')[0] }, text) }),
}`;

test.each([
  ['overtakes itself behind a fence', 'relay/overtakes-itself', IMPATIENT],
  ["logs only the type of the broker's error", 'relay/publisher-keeps-cause', SCRUBS_ITS_LOG],
])('a relay that %s passes %s', async (_, id, decorators) => {
  const { checks } = await runRelay(variantDriver(decorators), { only: [id] });
  expect(checks).toMatchObject([{ status: 'passed', findings: [] }]);
});
