import { loadBroker } from '../conformance/brokers/find-broker';
import { findProgram } from '../conformance/services/local';
import { ServicePool, serviceVariable } from '../conformance/services/service-pool';
import { BROKEN_ON_BROKERS, MOSQUITTO, sendingThrough } from '../fixtures/free-running/broken-on-brokers';
import { freeRunningReference } from '../fixtures/free-running/reference/config';
import { needs } from './needs';

/** For each of these brokers: one server for all that `body` runs, with the reference relay and a broken one. */
export function describeDestinations(names, body) {
  for (const name of names) {
    const isModule = name === 'mosquitto';
    const program = isModule ? name : `${name}-server`;
    const variable = serviceVariable(name, 'url');
    needs(program, process.env[variable] || findProgram(program, ['/usr/sbin']))(name, () => {
      const pool = new ServicePool();
      beforeAll(async () => {
        process.env[variable] = (await pool.get((await loadBroker(isModule ? MOSQUITTO : name)).service)).url;
      }, 300_000);
      afterAll(() => pool.stop());
      const reference = isModule
        ? sendingThrough('mosquitto/adapter', { kind: MOSQUITTO })
        : freeRunningReference(name);
      body({ name, reference, broken: BROKEN_ON_BROKERS[name] });
    });
  }
}
