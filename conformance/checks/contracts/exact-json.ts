import { isNumber, isLosslessNumber, parse, splitNumber } from 'lossless-json';
import { Mismatch } from '../../harness/check';
import { excerpt } from '../../support/excerpt';

/** Parses what an implementation wrote, keeping each number's digits. */
export function readJson(what: string, text: string): unknown {
  try {
    return parse(text);
  } catch {
    throw new Mismatch({ expected: `${what} to be JSON`, observed: excerpt(text) });
  }
}

/** One spelling for each numeric value, whether it came as a number or in quotes. */
export function exactValue(value: unknown): string | undefined {
  const text = isLosslessNumber(value) ? value.value : value;
  if (typeof text !== 'string' || !isNumber(text)) return undefined;
  const { sign, digits, exponent } = splitNumber(text);
  return `${sign}${digits}e${exponent}`;
}

/** Equal for equal JSON values, whatever their spacing, escapes, key order and spelling of numbers. */
export function fingerprint(value: unknown): string {
  if (isLosslessNumber(value)) return exactValue(value) ?? '';
  if (Array.isArray(value)) return `[${value.map(fingerprint).join()}]`;
  if (typeof value !== 'object' || !value) return JSON.stringify(value ?? null);
  const members = Object.entries(value).map(([key, own]) => `${JSON.stringify(key)}:${fingerprint(own)}`);
  return `{${members.sort().join()}}`;
}

export function membersOf(value: unknown): Record<string, unknown> {
  return typeof value === 'object' && value ? { ...value } : {};
}

/** The text of an object, with its first key twice. */
export const withDuplicateKey = (text: string): string => text.replace(/"[^"]*"\s*:/, '$&null,$&');
