import { readFileSync } from 'node:fs';
import { docBlocks, docPage } from '../../../test-support/doc-blocks';
import { findingsOf, fixtureDriver, runRelay } from '../../../test-support/relay-fixtures';
import { objections, runProject } from '../../../test-support/run-project';
import { installedProject } from '../../../test-support/scratch-project';
import { DEFAULT_REQUEST_TIMEOUT_MS, DEFAULT_START_TIMEOUT_MS, DRIVER_LIMITS } from '../../driver/limits';
import { demand } from '../../harness/check';
import { packageFile } from '../../support/package-file';
import { relaySuite } from './relay-suite';
import { send } from './scripts/passes';

test('the protocol page states the limits', () => {
  const { logBytes, ...counts } = DRIVER_LIMITS;
  const limits = [
    `${logBytes / 2 ** 20} MiB`,
    ...Object.values(counts).map((count) => count.toLocaleString('en')),
    ...[DEFAULT_START_TIMEOUT_MS, DEFAULT_REQUEST_TIMEOUT_MS].map((ms) => ` ${ms / 1000} s,`),
  ];
  for (const limit of limits) expect(docPage('protocol.md')).toContain(limit);
});

test.each(docBlocks('gate-a-fork.md', 'json'))('this config gates a relay: %s', async (config) => {
  const project = installedProject({
    'outbox-conformance.config.json': config,
    'outbox-driver/driver.ts': readFileSync(packageFile('templates', 'typescript-relay', 'driver.ts')),
    'kafka-adapter.ts': '',
  });
  expect(objections(await runProject(project, { only: ['r0/void-return'] }))).toEqual([]);
});

test('the example check passes the reference, and catches the example bug', async () => {
  const [checkSource, bugSource] = docBlocks('adding-a-check.md', 'js');
  const check = new Function('send', 'demand', `${checkSource} return check;`)(send, demand);
  const subjects = (...args) => relaySuite.subjects(...args).map((each) => ({ ...each, checks: [check] }));
  const options = { suites: [{ ...relaySuite, catalogue: [check], subjects }] };
  const project = installedProject({
    'driver.js': `
      const { caughtBy } = require(${JSON.stringify(packageFile('dist/fixtures/relays/broken/broken-relay'))});
      const reference = require(${JSON.stringify(packageFile('dist/fixtures/relays/reference/create-driver'))});
      ${bugSource}
      module.exports = reference.createReferenceDriver(Object.values(bugs)[0].subject);`,
  });

  expect((await runRelay(fixtureDriver('reference'), options)).checks[0].status).toBe('passed');
  const [caught] = (await runRelay({ module: `${project}/driver.js` }, options)).checks;
  expect(findingsOf(caught)).toBe('no outcome from an idle pass | 1 outcomes');
});
