import { helpDeskOn } from '../../../../fixtures/free-running/help-desk/config';
import { describeDestinations } from '../../../../test-support/broker-destinations';
import { leftOut, runBlackBox } from '../../../../test-support/run-black-box';
import { objections } from '../../../../test-support/run-project';
import { loadBroker } from '../../../brokers/find-broker';

function testSound(kind, names) {
  test.concurrent(`checks overlap on its fixed names, and leave the user's alone: ${kind}`, async () => {
    const client = await (await loadBroker(kind)).connect(process.env[`OUTBOX_${kind.toUpperCase()}_URL`]);
    const theirs = [
      await client.createDestination('search', 'open'),
      await client.createDestination('mail', 'open'),
    ];
    try {
      const report = await runBlackBox({ ...helpDeskOn(kind), concurrency: 3 }, names);
      expect([objections(report), leftOut(report)]).toEqual([[], []]);
      // Seven requests commit, and five of them open a ticket, which goes to both destinations.
      expect(report.checks[0].summary).toMatch(/^11 events committed/);
      expect(await Promise.all(theirs.map((one) => one.read()))).toEqual([[], []]);
    } finally {
      for (const one of theirs) await one.remove();
      await client.close();
    }
  });
}

testSound('kafka', ['delivers-committed', 'order-after-retry']);

describeDestinations(['rabbitmq'], () => {
  testSound('rabbitmq', ['delivers-committed', 'failed-send']);

  test.concurrent.each([
    ['one-mark-for-all', 'lost'],
    ['ignores-a-nack', 'lost'],
    ['reroutes-a-retry', 'changed'],
  ])('%s fails with one cause', async (name, harm) => {
    const config = { ...helpDeskOn('rabbitmq', name), promises: { recoveryMs: 5000 } };
    const report = await runBlackBox(config, ['failed-send'], { profile: 'r0' });
    expect(report).toMatchObject({ exitCode: 1, causes: [{ harm }] });
  });
});
