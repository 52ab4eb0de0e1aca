import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import Ajv, { type ValidateFunction } from 'ajv';
import split from 'split2';
import { errorMessage } from '../support/error-message';
import { HISTORY_FORMAT, HISTORY_VERSION, InvalidHistory } from './history';
import type { Entry, History, HistoryHeader } from './history';
import { ENTRY_SCHEMA, HEADER_SCHEMA } from './history-schema';

const MAX_LINE_CHARACTERS = 16 * 1024 * 1024;

/** JSON Lines: the header, then one entry a line. */
export async function saveHistory(file: string, { header, entries }: History): Promise<void> {
  await mkdir(path.dirname(file), { recursive: true });
  await pipeline(function* () {
    yield `${JSON.stringify(header)}\n`;
    for (const entry of entries) yield `${JSON.stringify(entry)}\n`;
  }, createWriteStream(file));
}

export async function loadHistory(file: string): Promise<History> {
  const ajv = new Ajv({ discriminator: true });
  const isHeader = ajv.compile<HistoryHeader>(HEADER_SCHEMA);
  const isEntry = ajv.compile<Entry>(ENTRY_SCHEMA);
  const valid = <T>(validate: ValidateFunction<T>, dataVar: string, value: unknown): T => {
    if (validate(value)) return value;
    throw new Error(ajv.errorsText(validate.errors, { dataVar }));
  };
  let header: HistoryHeader | undefined;
  const entries: Entry[] = [];
  let lineNumber = 0;
  const readLine = (line: string): undefined => {
    lineNumber += 1;
    if (!line.trim()) return;
    const value: unknown = JSON.parse(line.trim());
    if (header) entries.push(valid(isEntry, 'entry', value));
    else header = valid(isHeader, 'header', knownVersion(value));
  };
  try {
    await pipeline(createReadStream(file), split(readLine, { maxLength: MAX_LINE_CHARACTERS }).resume());
  } catch (error) {
    throw new InvalidHistory(`${file}${lineNumber ? `, line ${lineNumber}` : ''}: ${errorMessage(error)}`);
  }
  if (!header) throw new InvalidHistory(`${file} is empty.`);
  return { header, entries };
}

function knownVersion(header: unknown): unknown {
  const { format, formatVersion }: Record<string, unknown> = { ...(typeof header === 'object' && header) };
  if (format !== HISTORY_FORMAT) throw new Error(`not a history: "format" is not "${HISTORY_FORMAT}"`);
  if (formatVersion !== HISTORY_VERSION)
    throw new Error(
      `format version ${String(formatVersion)}, but this release reads version ${HISTORY_VERSION}`,
    );
  return header;
}
