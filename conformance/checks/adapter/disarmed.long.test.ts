import { complaints } from '../../../test-support/adapter-runs';
import { certifyDisarmed, entriesOf, INJECTORS } from '../../../test-support/disarmed-adapter-faults';
import { shareServices } from '../../../test-support/shared-services';
import { kafka } from '../../brokers/kafka/kafka-service';

let armed;

shareServices(kafka);
beforeAll(async () => (armed = await certifyDisarmed()));

test('with every fault armed, all checks pass, and each fault comes from a known injector', () => {
  expect(complaints(armed)).toEqual([]);
  const known = (entry) => Object.values(INJECTORS).some((injector) => injector.entry.test(entry));
  expect(armed.checks.flatMap(entriesOf).filter((entry) => !known(entry))).toEqual([]);
});

test.each(Object.keys(INJECTORS))('with no %s, no check that counts on it passes', async (injector) => {
  const uses = (check) => entriesOf(check).some((entry) => INJECTORS[injector].entry.test(entry));
  const only = armed.checks.filter(uses).map(({ id }) => id);
  expect(only).not.toEqual([]);
  const { certificates } = await certifyDisarmed(injector, { only });
  expect(certificates[0].proven).toEqual([]);
});
