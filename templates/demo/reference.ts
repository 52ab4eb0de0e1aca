import type { RelayDriver, SuitePort } from 'outbox-conformance';
import createDriver from '../typescript-relay/driver';

/** The driver that `init` writes, under the name of what it drives. */
export function demoDriver(name: string, ...rest: Parameters<typeof createDriver>): RelayDriver {
  const driver = createDriver(...rest);
  return { ...driver, hello: async (params) => ({ ...(await driver.hello(params)), name }) };
}

export default (suite: SuitePort) => demoDriver('reference relay', suite);
