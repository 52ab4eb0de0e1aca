import { BROKEN_ON_BROKERS } from '../../../../fixtures/free-running/broken-on-brokers';
import { describeDestinations } from '../../../../test-support/broker-destinations';
import { leftOut, runBlackBox, testCaught } from '../../../../test-support/run-black-box';
import { objections } from '../../../../test-support/run-project';
import { shareServices } from '../../../../test-support/shared-services';
import { loadBroker } from '../../../brokers/find-broker';
import { postgres } from '../../../services/postgres';
import { serviceVariable } from '../../../services/service-pool';

shareServices(postgres);

describeDestinations(Object.keys(BROKEN_ON_BROKERS), ({ name, reference, broken }) => {
  test('the reference passes every scenario', async () => {
    // Some allow no duplicate, so a claim must not expire merely because the machine is slow.
    const relay = { ...reference.relay, env: { ...reference.relay.env, LEASE_MS: '6000' } };
    const promises = { ...reference.promises, outageMs: 4000 };
    const report = await runBlackBox({ ...reference, relay, promises, backlogEvents: 1000, concurrency: 4 }, [
      '*',
    ]);
    expect(objections(report)).toEqual([]);
    // The names of Mosquitto's destinations differ in length.
    expect(leftOut(report).includes('poison')).toBe(name === 'mosquitto');
  });

  testCaught(broken.subject.name, broken);

  if (name === 'mosquitto') return;
  test("a fixed name is used, unless it is someone else's", async () => {
    const config = { ...reference, destination: { kind: name, topic: 'shop.orders' } };
    expect(objections(await runBlackBox(config, ['delivers-committed']))).toEqual([]);
    const client = await (await loadBroker(name)).connect(process.env[serviceVariable(name, 'url')]);
    const theirs = await client.createDestination('shop.orders', 'open');
    try {
      const { problems } = await runBlackBox(config, ['delivers-committed']);
      expect([problems, await client.exists('shop.orders')]).toEqual([
        [expect.stringMatching(/exists already/)],
        true,
      ]);
    } finally {
      await theirs.remove();
      await client.close();
    }
  });
});
