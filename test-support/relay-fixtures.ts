import { packageFile } from '../conformance/support/package-file';
import { runToVerdict } from './reruns';
import { scratchProject } from './scratch-project';

/** The compiled fixtures start faster than their sources. */
export function fixtureDriver(kind, env = {}) {
  return { module: packageFile('dist', 'fixtures', 'relays', kind, 'driver.js'), env };
}

/** The reference with these decorators, given as JavaScript source. */
export function variantDriver(decorators, settings) {
  const factory = JSON.stringify(packageFile('dist', 'fixtures', 'relays', 'reference', 'create-driver.js'));
  const source = `module.exports = require(${factory}).createReferenceDriver(${decorators}, ${JSON.stringify(settings)});`;
  return { module: `${scratchProject({ 'driver.js': source })}/driver.js` };
}

export async function runRelay(relay, options = {}) {
  const report = await runToVerdict({ relay }, { directory: packageFile(), seed: 2, ...options });
  // A test may select one check to show that it does not run.
  expect(report.problems.filter((problem) => !problem.startsWith('No check ran'))).toEqual([]);
  return report;
}

/** One line for each finding, as "EXPECTED | OBSERVED". */
export function findingsOf(check) {
  return check.findings.map(({ expected, observed }) => `${expected} | ${observed}`).join('\n');
}

/** The checks that did not pass, by id. */
export function notPassed(report, describe = (check) => check.status) {
  const others = report.checks.filter(({ status }) => status !== 'passed');
  return Object.fromEntries(others.map((check) => [check.id, describe(check)]));
}
