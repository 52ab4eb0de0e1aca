import type { StoredMessage } from '../broker';

const VALUE_FIELDS = ['value', 'payload', 'data', 'body'];
const HEADER_PREFIX = /^(?:headers?|hdr|h)[:._]/;

/** A stream entry is flat, so adapters lay a message out in several ways. docs/brokers.md lists them. */
export function messageOfEntry(flat: readonly Buffer[]): StoredMessage {
  const fields = new Map<string, Buffer>();
  for (const [index, bytes] of flat.entries()) if (index % 2) fields.set(String(flat[index - 1]), bytes);
  const valueField = VALUE_FIELDS.find((name) => fields.has(name)) ?? '';
  const value = fields.get(valueField) ?? null;
  fields.delete(valueField);
  const headers = [...fields].flatMap(([name, bytes]) =>
    name === 'headers' ? jsonHeaders(bytes) : [[name.replace(HEADER_PREFIX, ''), bytes] as const],
  );
  return { key: null, value, headers: Object.fromEntries(headers) };
}

function jsonHeaders(json: Buffer): (readonly [string, Buffer])[] {
  try {
    const parsed = JSON.parse(json.toString()) as Record<string, unknown>;
    return Object.entries(parsed).map(([name, text]) => [name, Buffer.from(String(text))]);
  } catch {
    return [['headers', json]];
  }
}
