import type { SuitePort } from 'outbox-conformance';
import { createRelay, type RelayParts } from 'outbox-conformance/reference';
import { demoDriver } from './reference';

/** The bug that `demo` shows: a failure is recorded only after it has been reported. */
function reportingFirst({ store, reporter, ...parts }: RelayParts) {
  let record: (() => Promise<unknown>) | undefined;
  return createRelay({
    ...parts,
    store: {
      ...store,
      markFailed(...failure) {
        record = () => store.markFailed(...failure);
        return Promise.resolve(true);
      },
    },
    reporter: {
      async report(report) {
        await reporter.report(report);
        await record?.();
        record = undefined;
      },
    },
  });
}

export default (suite: SuitePort) => demoDriver('relay that reports first', suite, reportingFirst);
