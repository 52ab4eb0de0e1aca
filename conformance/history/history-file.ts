import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { getHeapStatistics } from 'node:v8';
import Ajv, { type ValidateFunction } from 'ajv';
import split from 'split2';
import { foreignFilesText, HISTORY_MARK, isForeign } from '../../reports/own-files';
import { errorMessage } from '../support/error-message';
import { SetupError } from '../support/errors';
import { HISTORY_FORMAT, HISTORY_VERSION, InvalidHistory } from './history';
import type { Entry, History, HistoryHeader } from './history';
import { ENTRY_SCHEMA, HEADER_SCHEMA } from './history-schema';

const MIB = 1024 * 1024;
const MAX_LINE_CHARACTERS = 16 * MIB;
/** How much heap a byte of history may take while it is judged, and a byte of one line while it is parsed. */
const HEAP_PER_BYTE = 8;
const HEAP_PER_BYTE_OF_LINE = 64;

/** JSON Lines: the header, then one entry a line. */
export async function saveHistory(file: string, { header, entries }: History): Promise<void> {
  if (isForeign(file, HISTORY_MARK)) throw new SetupError(foreignFilesText([file]));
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
  const heap = getHeapStatistics().heap_size_limit;
  const maxLength = Math.min(MAX_LINE_CHARACTERS, heap / HEAP_PER_BYTE_OF_LINE);
  let lineNumber = 0;
  let characters = 0;
  const readLine = (line: string): undefined => {
    lineNumber += 1;
    // A pipe has no size to ask for.
    demandRoom((characters += line.length), heap);
    if (!line.trim()) return;
    const value: unknown = JSON.parse(line.trim());
    if (header) entries.push(valid(isEntry, 'entry', value));
    else header = valid(isHeader, 'header', knownVersion(value));
  };
  try {
    demandRoom((await stat(file)).size, heap);
    await pipeline(createReadStream(file), split(readLine, { maxLength }).resume());
  } catch (error) {
    throw new InvalidHistory(`${file}${lineNumber ? `, line ${lineNumber}` : ''}: ${errorMessage(error)}`);
  }
  if (!header) throw new InvalidHistory(`${file} is empty.`);
  return { header, entries };
}

/** Running out of heap ends the process with no word of the cause. */
function demandRoom(bytes: number, heap: number): void {
  if (bytes * HEAP_PER_BYTE <= heap) return;
  const mebibytes = (count: number): number => Math.ceil(count / MIB);
  throw new Error(
    `${mebibytes(bytes)} MiB of history is too large for a heap of ${mebibytes(heap)} MiB. ` +
      `Set NODE_OPTIONS=--max-old-space-size=${mebibytes(bytes * HEAP_PER_BYTE)} or more.`,
  );
}

function knownVersion(header: unknown): unknown {
  const { format, formatVersion }: Record<string, unknown> = { ...(typeof header === 'object' && header) };
  if (format !== HISTORY_FORMAT) throw new Error(`not a history: "format" is not "${HISTORY_FORMAT}"`);
  if (formatVersion !== 1 && formatVersion !== HISTORY_VERSION)
    throw new Error(
      `format version ${String(formatVersion)}, but this release reads versions 1 to ${HISTORY_VERSION}`,
    );
  return header;
}
