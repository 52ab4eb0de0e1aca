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

const CACHES_BY_ROW_NUMBER = `((cache) => ({
  publisher: (publisher, { pool }) => ({
    async publish(event) {
      const [{ sequence }] = (await pool.query('SELECT sequence FROM outbox_event WHERE event_id = $1', [event.eventId])).rows;
      return publisher.publish((cache[sequence] ??= event));
    },
  }),
}))({})`;
const STARTS_ONCE = `((starts) => ({ afterMigration: async () => { if (starts++) throw new Error('The pool has ended.'); } }))(0)`;

test.each([
  ['keeps nothing', '{}', undefined],
  [
    'caches its messages by row number',
    CACHES_BY_ROW_NUMBER,
    expect.stringMatching(/^a new one for each start/),
  ],
  ['can start only once', STARTS_ONCE, expect.stringMatching(/^a new one for each start/)],
])('a relay whose process %s gets new ones only if it needs them', async (_, decorators, processes) => {
  const only = ['relay/committed-event-is-sent', 'relay/own-payload', 'relay/any-broker-id'];
  const { checks, subjects } = await runRelay(variantDriver(decorators), { only });
  expect(checks.map(({ status }) => status)).toEqual(['passed', 'passed', 'passed']);
  expect(subjects[0].details.processes).toEqual(processes);
});
