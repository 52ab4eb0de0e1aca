import { testCorrectRelays } from '../../../test-support/correct-relays';
import { runRelay, variantDriver } from '../../../test-support/relay-fixtures';
import { packageFile } from '../../support/package-file';
import { RELAY_CHECKS } from './catalogue';

testCorrectRelays(RELAY_CHECKS.filter(({ level }) => level !== 'hardening').map(({ id }) => id));

const IMPATIENT = `require(${JSON.stringify(packageFile('dist/fixtures/relays/plain/impatient.js'))}).impatient`;
const SCRUBS_ITS_LOG = `{
  logger: (logger) => ({ error: (fields, text) => logger.error({ ...fields, stack_trace: fields.stack_trace.split(':')[0] }, text) }),
}`;
const MARKS_LATE = `{
  store: (store) => ({
    ...store,
    markPublished: (...args) => new Promise((resolve) => setTimeout(resolve, 500)).then(() => store.markPublished(...args)),
  }),
}`;

test.each([
  ['overtakes itself behind a fence', 'relay/overtakes-itself', IMPATIENT],
  ["logs only the type of the broker's error", 'relay/publisher-keeps-cause', SCRUBS_ITS_LOG],
])('a relay that %s passes %s', async (_, id, decorators) => {
  const { checks } = await runRelay(variantDriver(decorators), { only: [id] });
  expect(checks).toMatchObject([{ status: 'passed', findings: [] }]);
});

test('a pass that never ends accounts for a repeat of what it had not marked when its claim ran out', async () => {
  const relay = variantDriver(MARKS_LATE, { concurrency: 10 });
  const { checks } = await runRelay(relay, { only: ['relay/hung-send-holds-no-lock'] });
  expect(checks).toMatchObject([{ status: 'passed', findings: [] }]);
});
