import { BROKEN_CONSUMERS } from '../../../fixtures/inboxes/broken';
import { consumerOf } from '../../../fixtures/inboxes/config';
import { runConsumer, testCaught } from '../../../test-support/run-consumer';
import { objections } from '../../../test-support/run-project';

test('the reference inbox passes the checks that catch the classic mistakes', async () => {
  const names = ['repeat-after-restart', 'two-instances-at-once', 'offset-after-effect', 'sweep'];
  const only = names.map((name) => `consumer/${name}`);
  const report = await runConsumer(consumerOf('reference'), { only, point: 'offset/1/error' });
  expect([objections(report), report.checks.length]).toEqual([[], only.length]);
  const { points } = report.checks.find(({ sweep }) => sweep).sweep;
  expect(points.map(({ id, text }) => `${id} ${text}`)).toEqual(
    expect.arrayContaining([
      expect.stringMatching(/^first\/3 .*INSERT INTO shipment/),
      expect.stringMatching(/^repeat\/2 .*INSERT INTO inbox_event/),
      "offset/1 the consumer's request to commit its offset",
    ]),
  );
});

testCaught(BROKEN_CONSUMERS);
