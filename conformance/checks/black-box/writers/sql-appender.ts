import { isSqlError } from '../../../harness/database/test-database';
import { connectPostgres } from '../../../services/postgres';
import { bind, type Values } from '../../../driver/placeholders';
import type { Appender } from './writer';

export async function sqlAppender(
  databaseUrl: string,
  statements: readonly string[],
  shared: Values,
  timeoutMs: number,
): Promise<Appender> {
  const client = await connectPostgres(databaseUrl, { query_timeout: timeoutMs });
  const query = (statement: ReturnType<typeof bind> | string): Promise<unknown> =>
    client.query(statement).catch((error: unknown) => {
      throw isSqlError(error) ? new Error(`${error.message} (SQLSTATE ${error.code ?? ''})`) : error;
    });
  return {
    async open() {
      await query('BEGIN; SELECT txid_current()');
    },
    async append(events) {
      if (client.getTransactionStatus() === 'I') await query('BEGIN');
      for (const event of events)
        for (const statement of statements) await query(bind(statement, { ...shared, ...event }));
    },
    async finish(end) {
      await query(end);
    },
    close: () => client.end(),
  };
}
