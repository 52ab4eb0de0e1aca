import { freeRunningReference } from '../../../../fixtures/free-running/reference/config';
import { consumerOf } from '../../../../fixtures/inboxes/config';
import { fixtureDriver } from '../../../../test-support/relay-fixtures';
import { harmsOf, runToEffect } from '../../../../test-support/run-consumer';
import { objections } from '../../../../test-support/run-project';

const relay = fixtureDriver('reference');
const blackBox = { ...freeRunningReference('kafka'), randomRun: { events: 200, faults: 6 } };
const ownConnection = fixtureDriver('broken', { BROKEN_RELAY: 'appends-on-its-own-connection' });

test.concurrent.each([
  ['no-inbox', /^invented: no second effect/, { blackBox }],
  ['inbox-in-memory', /^invented: .* unmarked .* has [23] effects/, { relay }],
  ['reference', /^invented: no effect without an event/m, { relay: ownConnection }],
])(
  'behind a relay, the consumer %s shows %s',
  async (design, words, config) => {
    const { checks } = await runToEffect({ ...config, consumer: consumerOf(design) }, { seed: 1 });
    expect(harmsOf(checks[0])).toMatch(words);
  },
  600_000,
);

test.concurrent.each([
  ['reference', 'aggregate'],
  ['stores-then-applies-in-sequence', 'sequence'],
])("%s gives one effect for each of a relay's events, in the order of the %s", async (design, ordering) => {
  const report = await runToEffect({ relay, consumer: consumerOf(design, { ordering }) });
  expect([objections(report), report.checks.length]).toEqual([[], 1]);
});
