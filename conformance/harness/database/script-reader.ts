export type Piece =
  | { kind: 'statement'; sql: string; line: number }
  /** `pending` is the unfinished statement before the backslash, which `\g` and `\gexec` send. */
  | { kind: 'command'; name: string; rest: string; line: number; pending: () => string };

const LETTER = 'A-Za-z_\\u0080-\\uffff';
const NAME = `[${LETTER}][${LETTER}\\d]*`;
/** An unclosed quote runs to the end, and the server says what is wrong with it. */
const TOKEN = new RegExp(
  [
    String.raw`[eE]'[^'\\]*(?:(?:\\[^]|'')[^'\\]*)*'?`,
    `'[^']*'?`,
    `"[^"]*"?`,
    String.raw`(\$(?:${NAME})?\$)[^]*?(?:\1|$)`,
    `[${LETTER}][${LETTER}\\d$]*`,
    String.raw`--.*|/\*|\\;|\\[^\n]*|::|:(['"]?)${NAME}\2|\s+|[^]`,
  ].join('|'),
  'y',
);
const ROUTINE = /^create\s+(or\s+replace\s+)?(function|procedure)\b/i;

/**
 * Cuts a script where psql would. It reads on demand, because what a statement does decides how the text
 * after it is read: `COPY` is followed by rows, and `\set` gives a meaning to `:name`.
 */
export class ScriptReader {
  private offset = 0;
  private line = 1;
  private sql = '';
  private firstLine = 1;
  /** Open parentheses, and open blocks of a `BEGIN ATOMIC` body. A semicolon inside one ends nothing. */
  private parentheses = 0;
  private blocks = 0;

  constructor(
    private readonly text: string,
    private readonly interpolate: (reference: string) => string,
  ) {}

  *pieces(): Generator<Piece> {
    while (this.offset < this.text.length) {
      const line = this.line;
      const token = this.nextToken();
      if (token === '\\;' || (token === ';' && this.parentheses + this.blocks === 0)) {
        if (this.sql) yield { kind: 'statement', line: this.firstLine, sql: this.takeStatement() };
      } else if (token.startsWith('\\')) {
        const [, name = '', rest = ''] = /^\\(\S*)([^]*)/.exec(token) ?? [];
        yield { kind: 'command', name, rest: rest.trim(), line, pending: () => this.takeStatement() };
      } else {
        if (!this.sql) this.firstLine = line;
        this.append(token);
      }
    }
    if (this.sql) yield { kind: 'statement', line: this.firstLine, sql: this.takeStatement() };
  }

  /** The lines after this one, up to `\.` or the end. */
  takeRows(): string {
    this.advancePast(/.*\r?\n?/y);
    return this.advancePast(/(?<![^\n])\\\.\r?(?:\n|$)|$/g).replace(/(?<![^\n])\\\.\r?\n?$/, '');
  }

  private append(token: string): void {
    if (token === '(') this.parentheses++;
    else if (token === ')' && this.parentheses > 0) this.parentheses--;
    else if (/^(begin|case|end)$/i.test(token) && this.parentheses === 0 && ROUTINE.test(this.sql))
      this.blocks = Math.max(0, this.blocks + (/^end/i.test(token) ? -1 : 1));

    if (this.sql || token.trim()) this.sql += token.startsWith(':') ? this.interpolate(token) : token;
  }

  /** A comment comes back as blanks, so that none can hide what a statement is, and its lines still count. */
  private nextToken(): string {
    let token = this.advancePast(TOKEN);
    if (token.startsWith('--')) return ' ';
    if (token !== '/*') return token;
    for (let depth = 1; depth > 0;) {
      if (this.offset === this.text.length) return token;
      const part = this.advancePast(/\/\*|\*\/|$/g);
      token += part;
      if (part.endsWith('/*')) depth++;
      else if (part.endsWith('*/')) depth--;
    }
    return token.replace(/[^\n]+/g, ' ');
  }

  private advancePast(pattern: RegExp): string {
    pattern.lastIndex = this.offset;
    pattern.test(this.text);
    const passed = this.text.slice(this.offset, pattern.lastIndex);
    this.offset = pattern.lastIndex;
    this.line += lineBreaksIn(passed);
    return passed;
  }

  private takeStatement(): string {
    const { sql } = this;
    this.sql = '';
    this.parentheses = this.blocks = 0;
    return sql.trimEnd();
  }
}

export function lineBreaksIn(text: string): number {
  return text.split('\n').length - 1;
}
