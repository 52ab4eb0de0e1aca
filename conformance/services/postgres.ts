import { randomBytes } from 'node:crypto';
import { Socket } from 'node:net';
import { Client, type ClientConfig } from 'pg';
import { clientConfig, offLimits, serverOf } from '../faults/postgres/off-limits';
import { SetupError } from '../support/errors';
import { errorMessage } from '../support/error-message';
import { waitUntil } from '../support/waiting';
import { startContainer } from './containers';
import { OLDEST_RELEASE, startLocalPostgres, throwawaySettings } from './local-postgres';
import type { ServiceDefinition } from './service';
import { keepSession, takeSession, type AdminSession } from './spare-sessions';
import { undoOnExit } from './undo-on-exit';

export const postgres: ServiceDefinition = {
  name: 'postgres',
  completeUrl,
  probe,
  container: {
    image: 'postgres:17.6-alpine',
    async start(image) {
      const { PostgreSqlContainer } = await import('@testcontainers/postgresql');
      const container = new PostgreSqlContainer(image)
        .withPassword(randomBytes(16).toString('hex'))
        .withCommand(['postgres', ...throwawaySettings]);
      return startContainer(container, async (started) => {
        const url = started.getConnectionUri();
        return { url, version: await probeAndPrepare(url) };
      });
    },
  },
  local: { needs: 'the PostgreSQL server or micromamba', start: () => startLocalPostgres(probeAndPrepare) },
};

export interface Database {
  readonly name: string;
  readonly url: string;
  /** Ends its connections and removes it. May be called twice. */
  drop(): Promise<void>;
}

/**
 * A UTF-8 database with a name of its own: empty, or a copy of one that has no connection. The session that makes it
 * bears its name and stays open, by which other runs can tell that it is in use.
 */
export async function createDatabase(serverUrl: string, template?: Database): Promise<Database> {
  const name = `outbox_conformance_${randomBytes(9).toString('hex')}`;
  const url = new URL(serverUrl);
  url.pathname = name;
  const forget = undoOnExit(__filename, dropDatabase, serverUrl, name);
  let lease: AdminSession | undefined;
  try {
    lease = await sessionNamed(name, serverUrl);
    const source = template?.name ?? 'template0';
    await lease.client.query(`CREATE DATABASE ${name} TEMPLATE ${source} ENCODING 'UTF8' ${lease.strategy}`);
    lease.socket.unref();
  } catch (error) {
    lease?.socket.destroy();
    forget();
    throw new SetupError(`Could not create a database for the run: ${errorMessage(error)}`);
  }
  const session = lease;
  async function remove(): Promise<void> {
    await succeeds(session, partingStatement(name));
    if (await succeeds(session, dropStatement(name))) keepSession(serverUrl, session);
    else await dropDatabase(serverUrl, name);
    forget();
  }
  let removal: Promise<void> | undefined;
  return { name, url: url.href, drop: () => (removal = removal?.catch(remove) ?? remove()) };
}

/** A session in which it fails is ended. */
async function succeeds({ client, socket }: AdminSession, sql: string): Promise<boolean> {
  socket.ref();
  return client.query(sql).then(
    () => true,
    () => (socket.destroy(), false),
  );
}

async function sessionNamed(name: string, serverUrl: string): Promise<AdminSession> {
  const kept = takeSession(serverUrl);
  if (kept && (await succeeds(kept, `SET application_name = '${name}'`))) return kept;
  const socket = new Socket();
  try {
    const client = await connectPostgres(serverUrl, { application_name: name, stream: () => socket });
    socket.setKeepAlive(true, 30_000);
    // Copying files takes half the time, where its two checkpoints cost nothing. Before 15, there is no other way.
    const { rows } = await client.query<{ copies: boolean }>(
      `SELECT current_setting('fsync') = 'off' AND current_setting('server_version_num')::int >= 150000 AS copies,
         CASE WHEN current_setting('idle_session_timeout', true) <> '0' THEN set_config('idle_session_timeout', '0', false) END`,
    );
    return { client, socket, strategy: rows[0]?.copies ? 'STRATEGY FILE_COPY' : '' };
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

/**
 * For a server that the run has started. A database's first session writes a cache of the system catalogs, which
 * takes as long as making the database. After one session in the template, each copy is made with that file.
 */
async function probeAndPrepare(url: string): Promise<string> {
  const version = await probe(url);
  const template = Object.assign(new URL(url), { pathname: 'template0' }).href;
  await withConnection(url, async (client) => {
    const allow = (on: boolean) => client.query(`ALTER DATABASE template0 ALLOW_CONNECTIONS ${String(on)}`);
    // An image's user may not be allowed to.
    if (!(await allow(true).catch(() => undefined))) return;
    await query(template, 'SELECT').catch(() => undefined);
    await allow(false);
  });
  return version;
}

/** Those of a run whose machine went down with it. A database takes its replication slots along. */
const ABANDONED = `SELECT datname FROM pg_database d WHERE datname ~ '^outbox_conformance_[0-9a-f]{18}$'
  AND NOT EXISTS (SELECT FROM pg_stat_activity a WHERE usesysid IS NOT NULL AND d.datname IN (a.datname, application_name))`;

/** The server's other databases. The one that the URL names, and `postgres`, may be there only to connect to. */
const USERS_OWN = `SELECT datname FROM pg_database WHERE NOT datistemplate AND datname !~ '^outbox_conformance_'
  AND CASE datname WHEN current_database() THEN EXISTS (SELECT FROM pg_stat_user_tables) ELSE datname <> 'postgres' END`;

async function survey(url: string): Promise<void> {
  const names = async (sql: string) => (await query<{ datname: string }>(url, sql)).map((row) => row.datname);
  offLimits.set(serverOf(url), new Set(await names(USERS_OWN)));
  // It may be another role's, or another run may be dropping it.
  for (const name of await names(ABANDONED)) await query(url, `DROP DATABASE ${name}`).catch(() => undefined);
}

/** Subjects do not inherit these variables, so what a URL leaves to them goes into it. */
function completeUrl(written: string): string {
  const url = URL.parse(written);
  if (!url) return written;
  const { PGUSER = '', PGPASSWORD = '', PGPORT = '', PGSSLMODE } = process.env;
  const lacks = (name: string): boolean => !url.searchParams.has(name);
  if (lacks('user')) url.username ||= encodeURIComponent(PGUSER);
  if (lacks('password')) url.password ||= encodeURIComponent(PGPASSWORD);
  if (lacks('port')) url.port ||= PGPORT;
  if (PGSSLMODE && lacks('sslmode') && lacks('ssl')) url.searchParams.set('sslmode', PGSSLMODE);
  return url.href;
}

/** Gives sessions a quarter of a second to end. FORCE would send an error to a client that has just said goodbye, and may crash it. */
const partingStatement = (name: string) => `DO $$ BEGIN FOR look IN 1..125 LOOP
  EXIT WHEN NOT EXISTS (SELECT FROM pg_stat_get_activity(NULL) a JOIN pg_database d ON d.oid = a.datid
    WHERE datname = '${name}' AND usesysid IS NOT NULL);
  PERFORM pg_sleep(0.002), pg_stat_clear_snapshot();
END LOOP; END $$`;

const dropStatement = (name: string) => `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`;

/** The thorough way. FORCE alone ends neither a replication stream nor a CREATE that is still running. */
export async function dropDatabase(serverUrl: string, name: string): Promise<void> {
  const endSessions = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE usesysid IS NOT NULL AND '${name}' IN (datname, application_name)`;
  const noSessions = async () => (await query(serverUrl, endSessions)).length === 0;
  // A client that keeps reconnecting is left to FORCE.
  await waitUntil(`the sessions of ${name} to end`, noSessions, { timeoutMs: 5000 }).catch(() => undefined);
  await query(serverUrl, dropStatement(name));
}

async function probe(url: string): Promise<string> {
  if (!/^postgres(ql)?:$/.test(URL.parse(url)?.protocol ?? '')) {
    throw new Error(
      'the URL must have the form postgres://user:password@host:port/database, with special characters percent-encoded',
    );
  }
  const [server] = await query<{ version: string; may_create: boolean }>(
    url,
    `SELECT current_setting('server_version') AS version, rolsuper OR rolcreatedb AS may_create
     FROM pg_roles WHERE rolname = current_user`,
  );
  if (!server?.may_create)
    throw new Error('its user needs CREATEDB, since each check gets a database of its own');
  if (parseInt(server.version) < OLDEST_RELEASE) {
    throw new Error(`it is PostgreSQL ${server.version}, and ${OLDEST_RELEASE} or later is needed`);
  }
  if (!(await withConnection(url, (one) => withConnection(url, (other) => keepsSessions(one, other)))))
    throw new Error(
      'it leads to a transaction pooler, such as PgBouncer. Give the URL of the server itself: the suite needs sessions of its own',
    );
  await survey(url);
  return server.version;
}

/**
 * A transaction pooler hands each transaction to any server session, so session locks and settings, on which
 * the suite's faults stand, would be lost or leak.
 */
async function keepsSessions(one: Client, other: Client): Promise<boolean> {
  const pidOf = async (client: Client): Promise<unknown> =>
    (await client.query<{ pid: number }>('SELECT pg_backend_pid() AS pid')).rows[0]?.pid;
  const pid = await pidOf(one);
  await other.query('BEGIN');
  return pid !== (await pidOf(other)) && pid === (await pidOf(one));
}

/** A connection of the suite's own. The caller ends it. */
export async function connectPostgres(url: string, options: ClientConfig = {}): Promise<Client> {
  const own = new URL(url);
  // In a URL it would outrank the option.
  if (own.searchParams.has('application_name')) own.searchParams.delete('application_name');
  const client = new Client({
    ...clientConfig(own.href),
    application_name: 'outbox-conformance',
    connectionTimeoutMillis: 30_000,
    ...options,
  });
  // The pending call reports a lost connection. Unheard, the event would end the process.
  client.on('error', () => undefined);
  await client.connect();
  return client;
}

/** The same, for the time of `work`. */
export async function withConnection<T>(url: string, work: (client: Client) => Promise<T>): Promise<T> {
  const client = await connectPostgres(url);
  return work(client).finally(() => client.end());
}

export const query = <Row extends object>(url: string, sql: string): Promise<Row[]> =>
  withConnection(url, async (client) => (await client.query<Row>(sql)).rows);
