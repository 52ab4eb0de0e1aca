import { Client } from 'pg';
import { SUITE_CONNECTION } from '../../../faults/database-writes';
import { bind, type Values } from '../config/placeholders';
import type { Writer } from './writer';

export async function connect(databaseUrl: string, timeoutMs: number): Promise<Client> {
  const client = new Client({
    connectionString: databaseUrl,
    application_name: SUITE_CONNECTION,
    connectionTimeoutMillis: timeoutMs,
    query_timeout: timeoutMs,
  });
  client.on('error', () => undefined); // The next query reports it.
  await client.connect();
  return client;
}

export function sqlWriter(client: Client, statements: readonly string[], shared: Values): Writer {
  return {
    async append(events) {
      await client.query('BEGIN');
      for (const event of events)
        for (const statement of statements) await client.query(bind(statement, { ...shared, ...event }));
    },
    async finish(end) {
      await client.query(end);
    },
    close: () => client.end(),
  };
}
