import { randomBytes } from 'node:crypto';
import { SetupError } from '../support/errors';
import { errorMessage } from '../support/error-message';
import { waitUntil } from '../support/waiting';
import { startContainer } from './containers';
import { OLDEST_RELEASE, startLocalPostgres, throwawaySettings } from './local-postgres';
import type { ServiceDefinition } from './service';
import { undoOnExit } from './undo-on-exit';

export const postgres: ServiceDefinition = {
  name: 'postgres',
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
        return { url, version: await probe(url) };
      });
    },
  },
  local: { needs: 'the PostgreSQL server or micromamba', start: () => startLocalPostgres(probe) },
};

export interface Database {
  readonly name: string;
  readonly url: string;
  /** Ends its connections and removes it. May be called twice. */
  drop(): Promise<void>;
}

/** An empty UTF-8 database with a name of its own. */
export async function createDatabase(serverUrl: string): Promise<Database> {
  const name = `outbox_conformance_${randomBytes(8).toString('hex')}`;
  const url = new URL(serverUrl);
  url.pathname = name;
  const forget = undoOnExit(__filename, dropDatabase, serverUrl, name);
  try {
    await query(serverUrl, `CREATE DATABASE ${name} TEMPLATE template0 ENCODING 'UTF8'`, name);
  } catch (error) {
    forget();
    throw new SetupError(`Could not create a database for the run: ${errorMessage(error)}`);
  }
  const drop = () => query(serverUrl, dropStatement(name)).catch(() => dropDatabase(serverUrl, name));
  return { name, url: url.href, drop: () => drop().then(forget) };
}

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
  return server.version;
}

async function query<Row extends object>(
  url: string,
  sql: string,
  application_name = 'outbox-conformance',
): Promise<Row[]> {
  const { Client } = await import('pg');
  const client = new Client({ connectionString: url, application_name, connectionTimeoutMillis: 30_000 });
  // The pending call reports a lost connection. Unheard, the event would end the process.
  client.on('error', () => undefined);
  try {
    await client.connect();
    return (await client.query<Row>(sql)).rows;
  } finally {
    await client.end();
  }
}
