import { consumerOf } from '../../../../fixtures/inboxes/config';
import { soakOf } from '../../../../fixtures/inboxes/soak';
import { findingsOf, fixtureDriver } from '../../../../test-support/relay-fixtures';
import { runToEffect } from '../../../../test-support/run-consumer';
import { objections } from '../../../../test-support/run-project';

const relay = fixtureDriver('reference');

test("the reference inbox gives one effect for each of the reference relay's events", async () => {
  const report = await runToEffect({ relay, consumer: consumerOf('reference') });
  expect([objections(report), report.checks.map(({ id }) => id)]).toEqual([
    [],
    ['end-to-end/relay-to-effect'],
  ]);
});

test("the relay's own repeat is applied again by an inbox in memory", async () => {
  const { checks } = await runToEffect({ relay, consumer: consumerOf('inbox-in-memory') });
  expect(findingsOf(checks[0])).toMatch(/unmarked .* has [23] effects/);
});

test('a short soak, with a leader killed, leaves one effect for each event', async () => {
  const report = await runToEffect(soakOf({ events: 200, faults: 7, longestFaultMs: 300 }), { seed: 1 });
  expect(objections(report)).toEqual([]);
  expect(report.checks[0].summary).toMatch(/1 kill-leader.* of (\d{3}) events had \1 effects/);
}, 600_000);
