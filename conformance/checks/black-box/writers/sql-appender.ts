import { isSqlError } from '../../../harness/database/test-database';
import { connectPostgres } from '../../../services/postgres';
import { bind, placeholdersIn, type Values } from '../../../driver/placeholders';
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
  const afterPayload = statements
    .toReversed()
    .findIndex((statement) => placeholdersIn(statement).includes('payload'));
  let rest: ReturnType<typeof bind>[] = [];
  return {
    async open() {
      await query('BEGIN; SELECT txid_current()');
    },
    async append(events, stopsMidway) {
      if (client.getTransactionStatus() === 'I') await query('BEGIN');
      rest = events.flatMap((event) => statements.map((one) => bind(one, { ...shared, ...event })));
      for (const statement of rest.splice(0, rest.length - (stopsMidway ? afterPayload : 0)))
        await query(statement);
    },
    async finish(end) {
      for (const statement of rest.splice(0)) await query(statement);
      await query(end);
    },
    close: () => client.end(),
  };
}
