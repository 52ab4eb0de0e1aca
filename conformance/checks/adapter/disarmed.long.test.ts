import { CERTIFICATION_TIMEOUT_MS, complaints } from '../../../test-support/adapter-runs';
import { certifyDisarmed, entriesOf, INJECTORS } from '../../../test-support/disarmed-adapter-faults';
import { kafka } from '../../brokers/kafka/kafka-service';
import { ServicePool } from '../../services/service-pool';

const pool = new ServicePool();
let services, armed;

beforeAll(async () => {
  services = { kafka: { url: (await pool.get(kafka)).url } };
  armed = await certifyDisarmed(undefined, { services });
}, CERTIFICATION_TIMEOUT_MS);

afterAll(() => pool.stop());

test('with every fault armed, all checks pass, and each fault comes from a known injector', () => {
  expect(complaints(armed)).toEqual([]);
  const known = (entry) => Object.values(INJECTORS).some((injector) => injector.entry.test(entry));
  expect(armed.checks.flatMap(entriesOf).filter((entry) => !known(entry))).toEqual([]);
});

test.each(Object.keys(INJECTORS))(
  'with no %s, no check that counts on it passes',
  async (injector) => {
    const uses = (check) => entriesOf(check).some((entry) => INJECTORS[injector].entry.test(entry));
    const only = armed.checks.filter(uses).map(({ id }) => id);
    expect(only).not.toEqual([]);
    const { certificates } = await certifyDisarmed(injector, { services, only });
    expect(certificates[0].proven).toEqual([]);
  },
  CERTIFICATION_TIMEOUT_MS,
);
