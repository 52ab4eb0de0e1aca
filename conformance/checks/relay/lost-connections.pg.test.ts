import { randomBytes } from 'node:crypto';
import { needsPgBouncer, startPgBouncer } from '../../../test-support/pgbouncer';
import { findingsOf, runRelay, variantDriver } from '../../../test-support/relay-fixtures';
import { connectPostgres } from '../../services/postgres';
import { serviceVariable } from '../../services/service-pool';

const ID = 'relay/survives-lost-connections';
const VARIABLE = serviceVariable('postgres', 'url');
const serverUrl = process.env[VARIABLE];
const DIES = `pool: (pool) => pool.removeAllListeners('error')`;

afterEach(() => void (process.env[VARIABLE] = serverUrl));

const run = (decorators) => runRelay(variantDriver(decorators), { only: [ID] });

/** Decorator source that changes parts of the URL that the relay is given. */
const withUrl = (parts) =>
  `params: (params) => ({ ...params, databaseUrl: Object.assign(new URL(params.databaseUrl), ${JSON.stringify(parts)}).href })`;

async function expectTrueVerdicts(decorators = '') {
  const [sound] = (await run(`{ ${decorators} }`)).checks;
  expect(sound).toMatchObject({ status: 'passed', summary: expect.stringMatching(/^[1-9]/) });
  const [dying] = (await run(`{ ${DIES}, ${decorators} }`)).checks;
  expect(findingsOf(dying)).toMatch('the driver exited with code 1');
}

test("strikes a relay with a role of its own, where the suite's user has only CREATEDB", async () => {
  const unique = (name) => name + randomBytes(6).toString('hex');
  const [suite, relay, password] = ['suite', 'relay', ''].map(unique);
  const admin = await connectPostgres(serverUrl);
  await admin.query(`CREATE ROLE ${suite} LOGIN CREATEDB PASSWORD '${password}';
    CREATE ROLE ${relay} LOGIN PASSWORD '${password}' IN ROLE ${suite};
    ALTER ROLE ${relay} SET role = ${suite}`);
  try {
    process.env[VARIABLE] = Object.assign(new URL(serverUrl), { username: suite, password }).href;
    await expectTrueVerdicts(withUrl({ username: relay }));
  } finally {
    await admin.query(`DROP ROLE ${relay}, ${suite}`).finally(() => admin.end());
  }
});

needsPgBouncer('behind PgBouncer', () => {
  test('strikes the connections that the relay itself holds', async () => {
    const pooler = await startPgBouncer(serverUrl, 'session');
    process.env[VARIABLE] = pooler.url;
    await expectTrueVerdicts().finally(() => pooler.stop());
  });
});

test('does not run on a relay that goes around the proxy', async () => {
  const [result] = (await run(`{ ${DIES}, ${withUrl({ host: new URL(serverUrl).host })} }`)).checks;
  const reason = expect.stringMatching(/host and port of databaseUrl/);
  expect(result).toMatchObject({ status: 'not-run', reason });
});

test('is left out for a relay that holds no connection', async () => {
  const report = await run(`{
    pool: (pool) => Object.assign(pool.options, { maxUses: 1 }) && pool,
  }`);
  expect(report.checks).toEqual([]);
  const text = expect.stringMatching(/holds no connection/);
  expect(report.unsupportedClaims).toContainEqual({ id: ID, text });
});
