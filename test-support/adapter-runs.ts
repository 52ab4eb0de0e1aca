import { loadBroker } from '../conformance/brokers/find-broker';
import { adapterSuite } from '../conformance/checks/adapter/suite';
import { findProgram } from '../conformance/services/local';
import { ServicePool, serviceVariable } from '../conformance/services/service-pool';
import { packageFile } from '../conformance/support/package-file';
import { needs } from './needs';
import { caughtIn, runToVerdict } from './reruns';

export const CERTIFICATION_TIMEOUT_MS = 600_000;

/** Compiled fixtures start faster than their sources. */
export const fixture = (name: string) => packageFile('dist', 'fixtures', 'adapters', `${name}.js`);

export async function certify(adapter, options = {}) {
  const config = { adapters: [adapter] };
  const report = await runToVerdict(config, {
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

/** One test for each broken adapter. `settings` are the rest of its config. On the cluster, they take turns. */
export function testCatches(registry, settings, profile = 'strict') {
  (settings.cluster ? test : test.concurrent).each(Object.entries(registry))(
    'caught: %s',
    async (_, { check, words, subject }) => {
      const adapter = {
        ...settings,
        module: fixture(`broken/${settings.broker}`),
        env: { FLAW: subject },
        credentials: check === 'adapter/no-credential-in-output',
      };
      const { told } = await caughtIn(words, async () => {
        const { checks, certificates, exitCode } = await certify(adapter, { only: [check], profile });
        expect(checks.map(({ status, reason }) => reason ?? status)).toEqual(['failed']);
        expect([exitCode, certificates[0].certified, certificates[0].proven]).toEqual([1, false, []]);
        return { status: checks[0].status, told: findingsText(checks[0]) };
      });
      expect(told).toMatch(words);
    },
    CERTIFICATION_TIMEOUT_MS,
  );
}

/** One server for all of a broker's tests. `body` is given a function that certifies a fixture on it. */
export function describeBroker(broker, body) {
  const program = `${broker}-server`;
  const variable = serviceVariable(broker, 'url');
  needs(program, process.env[variable] || findProgram(program, ['/usr/sbin']))(broker, () => {
    const pool = new ServicePool();
    beforeAll(async () => {
      process.env[variable] = (await pool.get((await loadBroker(broker)).service)).url;
    }, CERTIFICATION_TIMEOUT_MS);
    afterAll(() => pool.stop());
    body((name, adapter, options) => certify({ broker, module: fixture(name), ...adapter }, options));
  });
}
