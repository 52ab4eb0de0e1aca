import { escapeIdentifier } from 'pg';
import { errorMessage } from '../../support/error-message';
import { LeftOut } from '../check';
import type { Scope } from '../scope';
import { isSqlError, type TestDatabase } from './test-database';
import { SUBJECT_TABLES } from './write-faults';

const DAY_SECONDS = 86_400;
const TIME_COLUMNS = `
  SELECT t.name AS table, a.attname AS column, a.atttypid::regtype AS type
  FROM (${SUBJECT_TABLES}) t JOIN pg_attribute a ON a.attrelid = t.oid
  WHERE a.attnum > 0 AND NOT a.attisdropped AND a.attgenerated = '' AND a.attidentity = ''
    AND a.atttypid = ANY ('{timestamp,timestamptz,date,bigint}'::regtype[])`;

/** A number is taken for a time when it lies within a day of now, in seconds, milliseconds or microseconds. */
function shift(table: string, column: string, type: string, days: number): string[] {
  if (type !== 'bigint')
    return [`UPDATE ${table} SET ${column} = ${column} - interval '${days} days' WHERE isfinite(${column})`];
  return [1, 1e3, 1e6].map(
    (unit) => `UPDATE ${table} SET ${column} = ${column} - ${days * DAY_SECONDS * unit}
      WHERE abs(${column}::numeric / ${unit} - extract(epoch FROM now())) < ${DAY_SECONDS}`,
  );
}

/** Moves every time in every table back, as if the rows had lain there so long. */
export async function ageRows(database: TestDatabase, scope: Scope, days: number): Promise<void> {
  const fault = scope.faults.arm('circumstance', `the ageing of every row by ${days} days`, {
    leftOutSince: 'the tables hold no time',
  });
  const { rows } = await database.query<{ table: string; column: string; type: string }>(TIME_COLUMNS);
  try {
    for (const { table, column, type } of rows)
      for (const statement of shift(table, escapeIdentifier(column), type, days))
        fault.strike((await database.query(statement)).rowCount ?? 0);
  } catch (error) {
    throw isSqlError(error) ? new LeftOut(`the rows cannot be made older (${errorMessage(error)})`) : error;
  }
  fault.confirm();
}

/** The tables in which some row has this text, plainly or in a `bytea`. */
export async function tablesHolding(database: TestDatabase, text: string): Promise<string[]> {
  const pattern = `${text}|${Buffer.from(text).toString('hex')}`;
  const found: string[] = [];
  for (const { name } of (await database.query<{ name: string }>(SUBJECT_TABLES)).rows)
    if (await database.number(`SELECT count(*) FROM ${name} t WHERE (t.*)::text ~ $1`, [pattern]))
      found.push(name);
  return found;
}
