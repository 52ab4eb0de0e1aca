// The process that runs a module driver, so that it has its own logs and can crash or hang alone.
import { loadModule } from '../support/load-module';
import { serveDriver } from './serve-driver';

async function host(file: string): Promise<void> {
  const exported = await loadModule(file);
  await serveDriver(async (callSuite) => {
    const suite = {
      send: (params: object) => callSuite('send', params),
      report: (params: object) => callSuite('report', params),
    };
    const driver: unknown = typeof exported === 'function' ? await exported.call(undefined, suite) : exported;
    if (typeof driver !== 'object' || !driver) {
      throw new Error(`${file} must export, as its default, a function that returns the driver's methods.`);
    }
    // A module that exports its methods directly has no factory, so each call also carries the suite.
    return new Proxy(driver, {
      get(target, name) {
        const method: unknown = Reflect.get(target, name);
        return typeof method === 'function'
          ? (params: unknown): unknown => method.call(target, params, suite)
          : method;
      },
    });
  });
}

host(process.argv[2] ?? '').then(
  () => process.exit(0),
  (error: unknown) => {
    console.error(error);
    process.exit(1);
  },
);
