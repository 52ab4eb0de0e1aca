const WORD = String.raw`[a-z_\u0080-\uffff]`;
/** The next piece of PostgreSQL's syntax: a line comment, a string, a quoted name, a word, or one character. */
const TOKEN = new RegExp(
  [
    String.raw`--[^\r\n]*|/\*`,
    String.raw`e'[^'\\]*(?:(?:\\.|'')[^'\\]*)*'|'[^']*'|"[^"]*"`,
    String.raw`(\$(?:${WORD}(?:${WORD}|\d)*)?\$).*?\1`,
    String.raw`${WORD}(?:${WORD}|[\d$])*|\S`,
  ].join('|'),
  'gis',
);
const ENDING = /^(commit|end|abort|rollback(?! (work |transaction )?to )|prepare transaction) /i;

/** Whether one of the statements in a text would end the open transaction. A procedure or a `DO` block cannot. */
export function endsTransaction(sql: string): boolean {
  let opening: string[] = [];
  for (const token of tokensOf(`${sql}\n;`)) {
    if (token === ';') {
      if (ENDING.test(`${opening.join(' ')} `)) return true;
      opening = [];
    } else if (opening.length < 3) opening.push(token);
  }
  return false;
}

function* tokensOf(sql: string): Generator<string> {
  const tokens = new RegExp(TOKEN);
  for (let match = tokens.exec(sql); match; match = tokens.exec(sql)) {
    const [token] = match;
    if (token === '/*') tokens.lastIndex = endOfComment(sql, tokens.lastIndex);
    else if (!token.startsWith('--')) yield token;
  }
}

/** Block comments nest. */
function endOfComment(sql: string, start: number): number {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = start;
  for (let depth = 1; depth > 0;) {
    const mark = marks.exec(sql);
    if (!mark) return sql.length;
    depth += mark[0] === '/*' ? 1 : -1;
  }
  return marks.lastIndex;
}
