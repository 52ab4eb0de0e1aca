// What a statement does, as far as its text tells.
export const BEGINS_TRANSACTION = /^\s*(begin|start\s+transaction)\b/i;
export const COMMITS = /^\s*(commit|end)\b|;\s*commit\b/i;

const STRINGS = /\b[eE]'[^'\\]*(?:(?:\\[^]|'')[^'\\]*)*'|(?:'[^']*')+/g;
/** With the quoted text in which a comment's signs mean nothing. */
const COMMENTS = new RegExp(
  String.raw`(--.*|/\*[^]*?\*/)|${STRINGS.source}|"[^"]*"|(?<![\w$])(\$(?:[a-zA-Z_]\w*)?\$)[^]*?\2`,
  'g',
);
const NAME = String.raw`((?:\w+|"[^"]+")(?:\.(?:\w+|"[^"]+"))*)`;
const naming = (verbs: string): RegExp =>
  new RegExp(String.raw`\b(${verbs}|(?<!\b(?:for|do|key) )update) (?:only )?${NAME}`, 'g');
const WRITES = naming('insert into|merge into|delete from');
const TABLES = naming('from|into|join');
const CALLS = new RegExp(String.raw`\b(call|select|from) ${NAME} ?\(`, 'g');

/** Generators and tracers put one ahead of each statement, and people write apostrophes and keywords in theirs. */
export const withoutComments = (sql: string): string =>
  sql.replace(COMMENTS, (text, comment) => (comment ? ' ' : text)).trim();

/** On one line, with `?` for each string. */
export const withoutStrings = (sql: string): string => sql.replace(STRINGS, '?').replace(/\s+/g, ' ');

export interface Write {
  /** As in `insert into orders`. */
  readonly text: string;
  /** Or the function, for a call of one. */
  readonly table: string;
  readonly isCall: boolean;
}

const mentionsIn = (sql: string, pattern: RegExp): Write[] =>
  Array.from(withoutStrings(sql).toLowerCase().matchAll(pattern), ([, verb = '', table = '']) => ({
    text: `${verb} ${table}`,
    table,
    isCall: pattern === CALLS,
  }));

export const writesIn = (sql: string): Write[] => [...mentionsIn(sql, WRITES), ...mentionsIn(sql, CALLS)];

/** Without their schemas, and without the server's own. */
export const tablesIn = (sql: string): string[] =>
  mentionsIn(sql, TABLES)
    .map(({ table }) => table.replace(/^.*\.|"/g, ''))
    .filter((name) => !name.startsWith('pg_'));

/** A function, a procedure or a CTE can write, and its reply does not say so. */
export const mayWrite = (sql: string): boolean =>
  /(^|;)\s*(do|execute)\b/i.test(sql) || writesIn(sql).length > 0;
