import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { allEnd, holdService, processes } from '../../test-support/held-service';
import { needs } from '../../test-support/needs';
import { scratchProject } from '../../test-support/scratch-project';
import { packageFile } from '../support/package-file';
import { waitUntil } from '../support/waiting';
import { findProgram, TemporaryDirectory } from './local';
import { createDatabase, postgres, query } from './postgres';

const serverUrl = process.env.OUTBOX_POSTGRES_URL;
const show = async (url, setting) => (await query(url, `SHOW ${setting}`))[0][setting];
const exists = async (name) =>
  (await query(serverUrl, `SELECT FROM pg_database WHERE datname = '${name}'`)).length > 0;

needs(
  'a PostgreSQL server program',
  existsSync('/usr/lib/postgresql') || findProgram('postgres') || findProgram('micromamba'),
)('a local PostgreSQL', () => {
  test.each(['stop', 'crash', 'SIGINT', 'SIGTERM', 'SIGKILL'])('leaves nothing after %s', async (ending) => {
    // Private, as `mktemp -d` makes it.
    const temporary = new TemporaryDirectory('clean up');
    const { service, children, end } = await holdService('postgres', {
      OUTBOX_POSTGRES_URL: '',
      // Meant for another server.
      PGSSLMODE: 'require',
      TMPDIR: temporary.path,
    });
    const directory = path.dirname(await show(service.url, 'data_directory'));
    const settings = [await show(service.url, 'wal_level'), await show(service.url, 'server_encoding')];
    const parents = children.map(({ pid }) => pid);
    const family = processes().filter(({ pid, parent }) => parents.includes(pid) || parents.includes(parent));

    const stderr = await end(ending);

    expect(settings).toEqual(['logical', 'UTF8']);
    expect(family.length).toBeGreaterThan(3);
    expect(stderr).not.toContain('Clean-up failed');
    if (ending !== 'SIGKILL') expect(existsSync(directory)).toBe(false);
    await allEnd(family);
    expect(existsSync(directory)).toBe(false);
    expect(readdirSync(temporary.path)).toEqual([]);
    temporary.remove();
  });

  test.each([
    ['a pass', 'reference', ['--only', 'r0/void-return'], 0],
    ['a failure', 'broken', ['--only', 'relay/report-after-commit'], 1],
    ['Ctrl-C', 'reference', [], 130],
  ])('the command leaves no process and no file after %s', async (ending, driver, flags, exitCode) => {
    const temporary = scratchProject();
    // Open to the server's user, so that its files go here too.
    chmodSync(temporary, 0o755);
    const relay = {
      module: packageFile('fixtures/relays', driver, 'driver.ts'),
      env: { BROKEN_RELAY: 'reports-before-commit' },
    };
    const run = spawn(process.execPath, [packageFile('dist/conformance/cli/main.js'), 'run', ...flags], {
      cwd: scratchProject({ 'outbox-conformance.config.json': { relay } }),
      env: { ...process.env, OUTBOX_POSTGRES_URL: '', OUTBOX_CONTAINERS: 'off', TMPDIR: temporary },
    });
    const closed = once(run, 'close');
    let output = '';
    run.stdout.on('data', (text) => (output += text));
    const children = new Map();
    const busy = () => {
      for (const each of processes()) if (each.parent === run.pid) children.set(each.pid, each);
      return /(passed|failed) {2}/.test(output) || run.exitCode !== null;
    };
    await waitUntil('the first result', busy, { timeoutMs: 100_000, intervalMs: 100 });
    if (ending === 'Ctrl-C') run.kill('SIGINT');

    expect(await closed).toEqual([exitCode, null]);
    expect([...children.values()].flatMap(({ args }) => args)).toContain('wal_level=logical');
    expect(readdirSync(temporary)).toEqual([]);
    await allEnd([...children.values()]);
  });
});

test.each(['stop', 'crash', 'SIGINT', 'SIGKILL'])(
  "a server given by URL loses the run's database alone after %s",
  async (ending) => {
    const neighbour = await createDatabase(serverUrl);
    const { service, end } = await holdService('postgres', {});
    const { url, name } = service.database;
    await query(url, `SELECT pg_create_logical_replication_slot('${name}', 'pgoutput')`);
    await end(ending);

    const slots = `SELECT FROM pg_replication_slots WHERE slot_name = '${name}'`;
    if (ending === 'SIGKILL')
      await waitUntil('the drop', async () => !(await exists(name)), { timeoutMs: 60_000 });
    expect([await exists(name), await query(neighbour.url, slots)]).toEqual([false, []]);
    await expect(show(neighbour.url, 'server_encoding')).resolves.toBe('UTF8');
    await neighbour.drop();
  },
);

test("the next run drops a dead run's database, and spares a live one's though it is idle", async () => {
  const [live, dead] = [await createDatabase(serverUrl), await createDatabase(serverUrl)];
  const lease = `pg_stat_activity WHERE application_name = '${dead.name}'`;
  await query(dead.url, `SELECT pg_create_logical_replication_slot('${dead.name}', 'pgoutput')`);
  await query(serverUrl, `SELECT pg_terminate_backend(pid, 30000) FROM ${lease}`);
  await postgres.probe(serverUrl);
  expect([await exists(live.name), await exists(dead.name)]).toEqual([true, false]);
  await Promise.all([live.drop(), dead.drop()]);
});
