import { isRecord } from '../arguments';

/** JSON text with sorted keys and no spaces: equal values, and only those, give equal text. */
export function canonicalJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join()}]`;
  if (!isRecord(value)) return JSON.stringify(value);
  const member = (key: string): string => `${JSON.stringify(key)}:${canonicalJson(value[key])}`;
  return `{${Object.keys(value).sort().map(member).join()}}`;
}
