import { bytesOf, closedObject, invalidArgument, isRecord } from '../arguments';
import { sha256 } from '../hashing/digest';
import { DEFAULT_LIMITS, type Limits } from '../json/limits';
import { StrictParser, type Json, type JsonObject } from '../json/parser';
import { ContractRefusal } from '../refusal';
import { isUri } from './formats';
import type { NumberTable } from './number-table';

export interface SchemaSource {
  readonly bytes: Uint8Array;
  /** In hex, as `sha256sum` prints it. */
  readonly sha256: string;
}

export interface SchemaDocument {
  readonly id: string;
  readonly sha256: string;
  readonly root: JsonObject;
}

const SCHEMA_LIMITS: Limits = { ...DEFAULT_LIMITS, depth: 128, objectSize: 1000 };
const BANNED = ['$id', '$anchor', '$dynamicRef', '$dynamicAnchor', '$recursiveRef', '$recursiveAnchor'];
const BYTE_ORDER_MARK = Buffer.from('\ufeff');

export function isUrn(text: string): boolean {
  return /^urn:[A-Za-z\d][A-Za-z\d-]*:[^#]+$/.test(text) && isUri(text);
}

/** Checks the digest, parses strictly, and refuses what the closed subset bans wherever it stands. */
export function readDocument(source: SchemaSource, name: string, numbers: NumberTable): SchemaDocument {
  const given = closedObject(source, name, ['bytes', 'sha256']);
  const bytes = bytesOf(given.bytes, `${name}.bytes`);
  if (typeof given.sha256 !== 'string') throw invalidArgument(`${name}.sha256`, 'must be a SHA-256 in hex');
  if (bytes.length > SCHEMA_LIMITS.payloadBytes) {
    throw new ContractRefusal(
      'LIMIT_EXCEEDED',
      name,
      `exceeds the limit of ${SCHEMA_LIMITS.payloadBytes} bytes`,
    );
  }
  const actual = sha256(bytes);
  if (actual !== given.sha256.toLowerCase()) {
    throw new ContractRefusal(
      'DIGEST_MISMATCH',
      name,
      `its bytes have the SHA-256 ${actual}, not the one given`,
    );
  }
  const root = parse(bytes, name, numbers);
  if (!isRecord(root) || typeof root.$id !== 'string' || !isUrn(root.$id)) {
    const problem =
      'must be an object whose $id is a URN with a lowercase scheme, such as "urn:shop:order:1"';
    throw new ContractRefusal('UNSUPPORTED_SCHEMA', name, problem);
  }
  const { $id: id, ...rest } = root;
  refuseBanned(rest, `${id}#`);
  return { id, sha256: actual, root };
}

function parse(bytes: Uint8Array, name: string, numbers: NumberTable): Json {
  // Schemas are files, and some editors save a mark at the start. The digest still covers it.
  const start = BYTE_ORDER_MARK.equals(bytes.subarray(0, 3)) ? 3 : 0;
  try {
    return new StrictParser(SCHEMA_LIMITS, numbers.read).parse(bytes.subarray(start), 'payloadBytes');
  } catch (error) {
    if (!(error instanceof ContractRefusal)) throw error;
    throw new ContractRefusal(error.code, `${name} at ${error.path}`, error.problem);
  }
}

function refuseBanned(value: Json, location: string): void {
  if (typeof value !== 'object' || value === null) return;
  for (const [key, child] of Object.entries(value)) {
    if (BANNED.includes(key)) {
      const what = key === '$id' ? 'a nested $id' : key;
      throw new ContractRefusal('UNSUPPORTED_SCHEMA', location, `${what} is refused anywhere in a schema`);
    }
    refuseBanned(child, `${location}/${key}`);
  }
}
