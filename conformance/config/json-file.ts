import { readFileSync, statSync } from 'node:fs';
import { parse, printParseErrorCode, visit, type JSONVisitor } from 'jsonc-parser';
import { SetupError } from '../support/errors';
import { errorMessage } from '../support/error-message';
import { MAX_NESTING, TOO_DEEP } from './schema-errors';

const MAX_JSON_FILE_BYTES = 16 * 1024 * 1024;

const FIXES: Record<string, string> = {
  InvalidEscapeCharacter: ' In a path, write / in place of \\.',
  InvalidSymbol: ' Keys and text need straight double quotes.',
};

function readText(file: string): string {
  try {
    if (statSync(file).size > MAX_JSON_FILE_BYTES) throw new Error('it is larger than 16 MiB');
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    const undecodable = (error as NodeJS.ErrnoException).code === 'ERR_ENCODING_INVALID_ENCODED_DATA';
    const fix = undecodable ? '. Save it as UTF-8.' : '';
    throw new SetupError(`${file} could not be read as UTF-8 text: ${errorMessage(error)}${fix}`);
  }
}

/** JSON as people save it: a BOM, CRLF, comments and trailing commas are fine. A repeated key is not. */
export function readJsonFile(file: string, { comments = true } = {}): unknown {
  const text = readText(file);
  const refuse = (line: number, column: number, fault: string): never => {
    throw new SetupError(`${file}:${line + 1}:${column + 1}: ${fault}`);
  };
  /** The keys so far of each open object. A list has none. */
  const open: Set<string>[] = [];
  const onBegin = (_offset: number, _length: number, line: number, column: number): void => {
    if (open.push(new Set()) > MAX_NESTING) refuse(line, column, TOO_DEEP);
  };
  const onEnd = (): void => void open.pop();
  const visitor: JSONVisitor = {
    onObjectBegin: onBegin,
    onArrayBegin: onBegin,
    onObjectEnd: onEnd,
    onArrayEnd: onEnd,
    onObjectProperty(key, _offset, _length, line, column) {
      const keys = open.at(-1);
      if (keys?.has(key)) refuse(line, column, `the key "${key}" appears twice. Merge the two values.`);
      keys?.add(key);
    },
    onComment(_offset, _length, line, column) {
      if (!comments) refuse(line, column, 'this file cannot hold comments. Move the text into a "reason".');
    },
    onError(code, _offset, _length, line, column) {
      const name = printParseErrorCode(code);
      const fault = name.replace(/\B[A-Z]/g, ' $&').toLowerCase();
      refuse(line, column, `not valid JSON (${fault}).${FIXES[name] ?? ''}`);
    },
  };
  visit(text, visitor, { allowTrailingComma: true });
  return parse(text);
}
