import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { PLAIN_DIRECTORY, plainRelay } from '../../../fixtures/free-running/plain/config';
import { needsPrograms } from '../../../test-support/needs';
import { needsPgBouncer, startPgBouncer } from '../../../test-support/pgbouncer';
import { fixtureDriver } from '../../../test-support/relay-fixtures';
import { objections } from '../../../test-support/run-project';
import { scratchProject } from '../../../test-support/scratch-project';
import { runConformance } from '../../runner/run-conformance';
import { connectPostgres, postgres } from '../../services/postgres';
import { ServicePool } from '../../services/service-pool';

const WIRE_CHECKS = [
  'relay/lost-commit-reply',
  'relay/survives-lost-connections',
  'black-box/dropped-connections',
  'black-box/poll-error',
];
const outDirectory = scratchProject({});

function runOn(url, only = WIRE_CHECKS) {
  const config = {
    relay: fixtureDriver('reference'),
    blackBox: { ...plainRelay(), concurrency: 2 },
    services: { postgres: { url } },
  };
  return runConformance(config, { directory: PLAIN_DIRECTORY, profile: 'strict', only, outDirectory });
}

needsPrograms('openssl')('a server that is reached by verified TLS, under an application name', () => {
  const pool = new ServicePool();
  afterAll(() => pool.stop());

  test('gives the checks that use the proxy a true verdict', async () => {
    const [key, certificate] = ['server.key', 'server.crt'].map((name) => path.join(outDirectory, name));
    const subject = ['-subj', '/CN=localhost', '-addext', 'subjectAltName=DNS:localhost'];
    execFileSync(
      'openssl',
      ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', certificate, ...subject],
      { stdio: 'ignore' },
    );
    const { url } = await pool.get({ ...postgres, name: 'postgres-with-tls' });
    const admin = await connectPostgres(url);
    for (const file of [key, certificate]) {
      const lines = admin.escapeLiteral(readFileSync(file, 'utf8').trim());
      await admin.query(
        `COPY (SELECT string_to_table(${lines}, E'\\n')) TO PROGRAM 'umask 077; cat > ${path.basename(file)}'`,
      );
    }
    // SCRAM, so that the server offers to bind the login to the TLS session.
    await admin.query(`COPY (SELECT 'hostssl all all all scram-sha-256') TO PROGRAM 'cat > pg_hba.conf'`);
    await admin.query('ALTER SYSTEM SET ssl = on');
    await admin.query('SELECT pg_reload_conf()');
    await admin.end();

    const verified = Object.assign(new URL(url), { hostname: 'localhost' });
    verified.search = String(
      new URLSearchParams({ sslmode: 'verify-full', sslrootcert: certificate, application_name: 'ci' }),
    );
    const report = await runOn(verified.href);
    expect(objections(report)).toEqual([]);
    expect(report.checks).toHaveLength(WIRE_CHECKS.length);
  });
});

needsPgBouncer('a transaction pooler as the server', () => {
  test('is refused before any check, with the cause', async () => {
    const pooler = await startPgBouncer(process.env.OUTBOX_POSTGRES_URL, 'transaction');
    const report = await runOn(pooler.url, ['black-box/poll-error']).finally(() => pooler.stop());
    expect(report).toMatchObject({
      exitCode: 2,
      problems: [expect.stringContaining('a transaction pooler')],
    });
  });
});
