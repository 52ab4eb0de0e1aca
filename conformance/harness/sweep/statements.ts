import { mayWrite, tablesIn, withoutStrings } from '../../faults/postgres/statements';

/** Not a BEGIN, a setting or a pool's test of its connection. */
export const READS_A_TABLE = /\b(from|update|call)\b|select\s+[\w."]+\s*\(/i;
export const LISTENS = /\b(listen|start_replication)\s/i;
/** For a row that another transaction has changed. */
export const MAY_WAIT = /\b(update|delete|merge|share|call)\b|\bon\s+conflict\b|^\s*select\s+[\w."]+\s*\(/i;
export const ONLY_COMMITS = /^\s*(commit|end)\b/i;

const OWN_FUNCTION =
  /\b(?:select|call)\s+(?!pg_(?!(?:try_)?advisory)|version|current_|set_config|count|max|min|exists|coalesce|now)[\w."]+\s*\(/i;

/** Clients that send no parameters write each event's values into the statement, and some names hold a hash or a UUID. */
export const shapeOf = (sql: string): string =>
  withoutStrings(sql).replace(/[\da-f]{8,}(?:[-_][\da-f]{4,})*|\d+/gi, '?');

/** The same for any event, and for a list of any length. */
export const keyOf = (role: string, sql: string): string =>
  `${role}: ${shapeOf(sql).replace(/(\$?\?)(?:, ?\$?\?)+/g, '$1')}`;

/** On one line, and without the BEGIN and the settings that a client sends ahead of it. */
export const gistOf = (sql: string): string =>
  sql
    .replace(/^(\s*(set|begin)\b[^;]*;)+(?=\s*\S)/i, '')
    .replace(/\s+/g, ' ')
    .trim();

/** It does more than begin, set or end something. */
export const doesWork = (sql: string): boolean =>
  READS_A_TABLE.test(sql) || mayWrite(sql) || LISTENS.test(sql);

/** Tells the outbox's own work from migrations and a client's look at the catalogue. */
export const concerns = (sql: string, tables: ReadonlySet<string>): boolean =>
  !/^\s*(create|alter|drop|comment)\b|;\s*create\b/i.test(sql) &&
  (LISTENS.test(sql) || OWN_FUNCTION.test(sql) || tablesIn(sql).some((name) => tables.has(name)));
