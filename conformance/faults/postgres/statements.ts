// What a statement does, as far as its text tells.
export const BEGINS_TRANSACTION = /^\s*(begin|start\s+transaction)\b/i;
export const COMMITS = /^\s*(commit|end)\b|;\s*commit\b/i;
const NAME = String.raw`((?:\w+|"[^"]+")(?:\.(?:\w+|"[^"]+"))*)`;
const WRITES = new RegExp(
  String.raw`\b(insert into|merge into|delete from|(?<!\b(?:for|do|key) )update) (?:only )?${NAME}`,
  'g',
);
const CALLS = new RegExp(String.raw`\b(call|select|from) ${NAME} ?\(`, 'g');

export interface Write {
  /** As in `insert into orders`. */
  readonly text: string;
  /** Or the function, for a call of one. */
  readonly table: string;
  readonly isCall: boolean;
}

export function writesIn(sql: string): Write[] {
  const plain = sql
    .replace(/'(?:[^']|'')*'|--.*|\/\*[^]*?\*\//g, ' ')
    .replace(/\s+/g, ' ')
    .toLowerCase();
  return [WRITES, CALLS].flatMap((pattern) =>
    Array.from(plain.matchAll(pattern), ([, verb = '', table = '']) => ({
      text: `${verb} ${table}`,
      table,
      isCall: pattern === CALLS,
    })),
  );
}

/** A function, a procedure or a CTE can write, and its reply does not say so. */
export const mayWrite = (sql: string): boolean =>
  /(^|;)\s*(do|execute)\b/i.test(sql) || writesIn(sql).length > 0;
