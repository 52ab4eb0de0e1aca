import { adapterSuite } from '../conformance/checks/adapter/suite';
import { runConformance } from '../conformance/runner/run-conformance';
import { packageFile } from '../conformance/support/package-file';
import { CATCHES } from '../fixtures/adapters/catches';

export const CERTIFICATION_TIMEOUT_MS = 600_000;

/** Compiled fixtures start faster than their sources. */
export const fixture = (name: string) => packageFile('dist', 'fixtures', 'adapters', `${name}.js`);

export async function certify(adapter, { services, ...options } = {}) {
  const config = { adapters: [adapter], ...(services && { services }) };
  const report = await runConformance(config, {
    directory: packageFile(),
    suites: [adapterSuite],
    ...options,
  });
  expect(report.problems.filter((problem) => !problem.startsWith('No check ran'))).toEqual([]);
  return report;
}

/** Each check that did not pass, with why. */
export const complaints = (report) =>
  report.checks
    .filter(({ status }) => status !== 'passed')
    .map(({ id, status, reason, findings }) => `${id} ${status}: ${reason ?? findingsText({ findings })}`);

export const findingsText = ({ findings }) =>
  findings.map(({ expected, observed }) => `expected ${expected}; observed ${observed}`).join('\n');

/** One test for each broken adapter of a broker. `services` is asked when a test runs. */
export function testCatches(broker, services = () => undefined) {
  test.concurrent.each(Object.entries(CATCHES[broker]))(
    'caught: %s',
    async (_, { check, words, subject }) => {
      const adapter = {
        broker,
        module: fixture(`broken/${broker}`),
        env: { FLAW: subject },
        credentials: check === 'adapter/no-credential-in-output',
      };
      const options = { only: [check], profile: 'strict', services: await services() };
      const { checks, certificates, exitCode } = await certify(adapter, options);
      expect(checks.map(({ status, reason }) => reason ?? status)).toEqual(['failed']);
      expect(findingsText(checks[0])).toMatch(words);
      expect([exitCode, certificates[0].certified]).toEqual([1, false]);
    },
  );
}
