import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Client, DatabaseError } from 'pg';
import { errorMessage } from '../../support/error-message';
import { SetupError } from '../../support/errors';
import { lineBreaksIn, ScriptReader, type Piece } from './script-reader';
import { ScriptSession } from './script-session';

export interface SqlScript {
  text: string;
  /** An absolute path. Absent for the inline `setup.sql`. */
  file?: string;
  /** Where `\i` and `\copy` look before they look beside the file. By default, the working directory. */
  directory?: string;
}

type Command = Extract<Piece, { kind: 'command' }>;

/** These guard psql itself, or shape what it prints. */
const WITHOUT_EFFECT = /^((un)?restrict|q?echo|warn|timing|pset|encoding|conninfo|[atx]|l\+?|d[A-Za-z]*\+?)$/;
const DEEPEST_INCLUDE = 32;

/** Any other encoding would be misread without a word. */
export function readScript(file: string): string {
  const bytes = readFileSync(file);
  const lines = bytes.toString('latin1').split('\n');
  const bad = lines.findIndex((line) => line.includes('\0') || !isUtf8(Buffer.from(line, 'latin1')));
  if (bad < 0) return bytes.toString();
  throw new Error(
    `${file}:${bad + 1} is not UTF-8. Convert the file with iconv, or dump with --encoding=UTF8`,
  );
}

/** Runs a script as psql would, but only ever in the client's database, and only up to its first error. */
export async function runSqlScript(client: Client, script: SqlScript): Promise<void> {
  const { rows } = await client.query<{ name: string }>('SELECT current_database() AS name');
  const session = (inOneTransaction: boolean) =>
    new ScriptSession(client, rows[0]?.name ?? '', inOneTransaction);
  try {
    // A script may count on being one transaction, for `SET LOCAL` or a deferred constraint.
    await client.query('BEGIN');
    await runPieces(session(true), script, 0);
    await client.query('COMMIT');
  } catch {
    await client.query('ROLLBACK; DEALLOCATE ALL');
    await runPieces(session(false), script, 0);
  }
  if (client.getTransactionStatus() !== 'I') {
    throw new SetupError(
      `${nameOf(script)} ends inside a transaction, whose work would be lost. Add COMMIT.`,
    );
  }
  // A dump empties the search path, which the next script needs.
  await client.query(
    `SELECT set_config(name, reset_val, false) FROM pg_settings WHERE name = 'search_path' AND setting IN ('', '""')`,
  );
}

async function runPieces(session: ScriptSession, script: SqlScript, depth: number): Promise<void> {
  const reader = new ScriptReader(script.text.replace(/^\uFEFF/, ''), session.interpolate);
  const execute = (sql: string) => session.execute(sql, () => reader.takeRows());

  async function include(file: string): Promise<void> {
    if (depth === DEEPEST_INCLUDE) throw new Error(`files include each other more than ${depth} deep`);
    await runPieces(session, { ...script, file, text: readScript(file) }, depth + 1);
  }

  async function obey({ name, rest, pending }: Command): Promise<unknown> {
    const [first = '', ...others] = argumentsOf(rest, session);
    switch (name) {
      case 'set':
        return session.variables.set(first, others.join(''));
      case 'unset':
        return session.variables.delete(first);
      case 'i':
      case 'include':
        return include(locate(first, script));
      case 'ir':
      case 'include_relative':
        return include(path.resolve(folderOf(script), first));
      case 'c':
      case 'connect':
        return session.connect(first.startsWith('-reuse-previous') ? (others[0] ?? '') : first);
      case 'g':
        return execute(pending());
      case 'gexec':
        for (const text of (await execute(pending())).flat())
          if (typeof text === 'string') await runPieces(session, { ...script, text }, depth + 1);
        return undefined;
      case 'copy': {
        const [, table, source = '', options] = /^(.*?)\bfrom\s+('[^']*'|[^\s;]+)(.*)/i.exec(rest) ?? [];
        if (!table || /^program$/i.test(source)) throw new Error('\\copy can only read a file or stdin');
        const sql = `COPY ${table} FROM stdin ${options}`;
        if (/^stdin$/i.test(source)) return execute(sql);
        const rows = readFileSync(locate(source.replaceAll("'", ''), script));
        return session.execute(sql, () => rows);
      }
      default:
        if (WITHOUT_EFFECT.test(name)) return undefined;
        throw new Error(`\\${name} needs psql itself. Run psql from setup.command`);
    }
  }

  for (const piece of reader.pieces()) {
    if (piece.kind === 'command' && /^q(uit)?$/.test(piece.name)) return;
    try {
      await (piece.kind === 'command' ? obey(piece) : execute(piece.sql));
    } catch (error) {
      throw error instanceof SetupError ? error : located(error, script, piece);
    }
  }
}

function argumentsOf(text: string, { interpolate }: ScriptSession): string[] {
  if (/^[^']*(`|\s\\)/.test(text)) throw new Error('backticks, and two commands on a line, need psql itself');
  return (text.replace(/;$/, '').match(/(?:'[^']*')+|:?"[^"]*"|\S+/g) ?? []).map((word) => {
    if (word.startsWith("'")) return word.slice(1, -1).replaceAll("''", "'");
    return word.startsWith(':') ? interpolate(word) : word;
  });
}

const nameOf = ({ file }: SqlScript): string => file ?? 'setup.sql';
const folderOf = ({ file, directory = '.' }: SqlScript): string => (file ? path.dirname(file) : directory);

function locate(name: string, script: SqlScript): string {
  const file = path.resolve(script.directory ?? '.', name);
  return existsSync(file) ? file : path.resolve(folderOf(script), name);
}

function located(error: unknown, script: SqlScript, piece: Piece): SetupError {
  const { position, detail, hint, where } = error as Partial<DatabaseError>;
  // The server counts characters, where JavaScript counts UTF-16 units.
  const before = piece.kind === 'statement' && position ? Array.from(piece.sql).slice(0, +position - 1) : [];
  const line = piece.line + lineBreaksIn(before.join(''));
  const said = [errorMessage(error), detail, hint, where].filter(Boolean).join('; ');
  return new SetupError(`${nameOf(script)}:${line}: ${said}`, { cause: error });
}
