import { randomBytes } from 'node:crypto';
import { SetupError } from '../runner/check';
import { errorMessage } from '../support/error-message';
import { startLocalPostgres, throwawaySettings } from './local-postgres';
import type { ServiceDefinition } from './service';

export const postgres: ServiceDefinition = {
  name: 'postgres',
  probe,
  container: {
    image: 'postgres:17.6-alpine',
    async start(image) {
      const { PostgreSqlContainer } = await import('@testcontainers/postgresql');
      const container = await new PostgreSqlContainer(image)
        .withPassword(randomBytes(16).toString('hex'))
        .withCommand(['postgres', ...throwawaySettings])
        .start();
      const url = container.getConnectionUri();
      return { url, version: await probe(url), stop: async () => void (await container.stop()) };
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
  await query(serverUrl, `CREATE DATABASE ${name} TEMPLATE template0 ENCODING 'UTF8'`).catch(
    (error: unknown) => {
      throw new SetupError(`Could not create a database for the run: ${errorMessage(error)}`);
    },
  );
  const url = new URL(serverUrl);
  url.pathname = name;
  return {
    name,
    url: url.href,
    drop: async () => void (await query(serverUrl, `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`)),
  };
}

async function probe(url: string): Promise<string> {
  const [row] = await query<{ server_version: string }>(url, 'SHOW server_version');
  return row?.server_version ?? 'unknown';
}

async function query<Row extends object>(url: string, sql: string): Promise<Row[]> {
  const { Client } = await import('pg');
  const client = new Client({ connectionString: url, connectionTimeoutMillis: 30_000 });
  // The pending call reports a lost connection. Unheard, the event would end the process.
  client.on('error', () => undefined);
  try {
    await client.connect();
    return (await client.query<Row>(sql)).rows;
  } finally {
    await client.end();
  }
}
