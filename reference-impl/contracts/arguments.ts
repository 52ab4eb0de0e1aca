// Contributions and settings often come from files or from plain JavaScript, so types prove nothing.
/// <reference lib="es2024.string" />
import { types } from 'node:util';
import { ContractRefusal } from './refusal';

export function invalidArgument(path: string, problem: string): ContractRefusal {
  return new ContractRefusal('INVALID_ARGUMENT', path, problem);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A copy, so that a getter cannot show the check one value and the compiler another. */
export function closedObject<T extends object>(value: T, path: string, keys: readonly string[]): T {
  if (!isRecord(value)) throw invalidArgument(path, 'must be an object');
  const copy = { ...value };
  const extra = Object.keys(copy).find((key) => !keys.includes(key));
  if (extra !== undefined)
    throw invalidArgument(path, `has "${extra}", but may hold only ${keys.join(', ')}`);
  return copy;
}

export function listOf<T>(value: readonly T[], path: string): T[] {
  const given: unknown = value;
  if (!Array.isArray(given)) throw invalidArgument(path, 'must be a list');
  return [...value];
}

export function bytesOf(value: unknown, path: string): Uint8Array {
  if (!types.isUint8Array(value)) throw invalidArgument(path, 'must be UTF-8 bytes in a Uint8Array');
  return value;
}

const NAME = /^[a-z0-9][a-z0-9._-]{0,127}$/;

/** Tenant scopes, logical destinations and contract ids have one spelling, so that they hash one way. */
export function canonicalName(value: unknown, path: string): string {
  if (typeof value === 'string' && NAME.test(value)) return value;
  throw invalidArgument(
    path,
    'must be 1 to 128 of a-z, 0-9, ".", "_" and "-", starting with a letter or digit',
  );
}

const IDENTIFIER_LENGTH = 1024;

export function identifier(value: unknown, path: string): string {
  if (typeof value !== 'string') throw invalidArgument(path, 'must be a string');
  if (value.length > IDENTIFIER_LENGTH) {
    throw new ContractRefusal(
      'LIMIT_EXCEEDED',
      path,
      `exceeds the limit of ${IDENTIFIER_LENGTH} UTF-16 units`,
    );
  }
  if (!value.trim()) throw invalidArgument(path, 'must not be blank');
  if (!value.isWellFormed()) throw new ContractRefusal('LONE_SURROGATE', path, 'holds a lone surrogate');
  return value;
}

export function refuseDuplicates(values: readonly string[], path: string, what: string): void {
  const seen = new Set<string>();
  for (const value of values) {
    if (seen.has(value)) throw new ContractRefusal('DUPLICATE', path, `the ${what} "${value}" appears twice`);
    seen.add(value);
  }
}

/** Orders by UTF-16 units: the same on every machine, unlike `localeCompare`. */
export function sortedBy<T>(values: readonly T[], keyOf: (value: T) => string): T[] {
  return values.toSorted((a, b) => Number(keyOf(a) > keyOf(b)) - Number(keyOf(a) < keyOf(b)));
}
