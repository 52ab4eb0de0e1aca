import { readFileSync, statSync } from 'node:fs';
import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { SetupError } from '../runner/check';
import { errorMessage } from '../support/error-message';

export const MAX_JSON_FILE_BYTES = 16 * 1024 * 1024;

function readText(file: string): string {
  try {
    if (statSync(file).size > MAX_JSON_FILE_BYTES) throw new Error('it is larger than 16 MiB');
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    throw new SetupError(`${file} could not be read as UTF-8 text: ${errorMessage(error)}`);
  }
}

/** JSON as people save it: a BOM, CRLF, comments and trailing commas are all fine. */
export function readJsonFile(file: string): unknown {
  const text = readText(file);
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (!error) return value;
  const lines = text.slice(0, error.offset).split('\n');
  const fault = printParseErrorCode(error.error).replace(/\B[A-Z]/g, ' $&');
  const column = (lines.at(-1)?.length ?? 0) + 1;
  throw new SetupError(`${file}:${lines.length}:${column} is not valid JSON: ${fault.toLowerCase()}.`);
}
