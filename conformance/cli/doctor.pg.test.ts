import { scratchProject } from '../../test-support/scratch-project';
import { cli } from '../../test-support/skeleton';

const withoutKafka = { OUTBOX_KAFKA_URL: '', OUTBOX_CONTAINERS: 'off', PATH: '', JAVA_HOME: '' };

test('says how each service starts, and the fix for one that cannot', () => {
  const { status, stdout } = cli(['doctor'], scratchProject(), withoutKafka);

  expect(stdout).toMatch(/^ok +postgres +by URL, version \d+/m);
  expect(stdout).toMatch(/^PROBLEM +kafka .*OUTBOX_KAFKA_URL.*install Java 17 or later and Maven/m);
  expect(status).toBe(2);
});

test('tries only the services that are named', () => {
  const { status, stdout } = cli(['doctor', 'postgres'], scratchProject(), withoutKafka);
  expect([status, stdout]).toEqual([0, expect.not.stringContaining('kafka')]);
});

test.each([
  ['a relay', {}, 0, ['postgres']],
  ['a relay with an end-to-end adapter', { endToEnd: { command: ['true'] } }, 2, ['postgres', 'kafka']],
])('tries only the services that %s uses', (_name, more, code, tried) => {
  const relay = { command: ['true'], ...more };
  const project = scratchProject({ 'outbox-conformance.config.json': { relay } });
  const { status, stdout } = cli(['doctor'], project, withoutKafka);
  expect([status, stdout.match(/(?<=^(ok|PROBLEM) +)\w+/gm)]).toEqual([code, ['config', 'fence', ...tried]]);
});

test("tries the config's URL, and keeps its password to itself", () => {
  const login = { username: 'nobody_here', password: 'hunter2-hunter2' };
  const url = Object.assign(new URL(process.env.OUTBOX_POSTGRES_URL), login).href;
  const config = { relay: { command: ['true'] }, services: { postgres: { url } } };
  const project = scratchProject({ 'outbox-conformance.config.json': config });

  const { status, stdout, stderr } = cli(['doctor', 'postgres'], project);

  expect(status).toBe(2);
  expect(stdout).toMatch(/PROBLEM.*services\.postgres\.url.*nobody_here/);
  expect(stdout + stderr).not.toContain('hunter2');
});
