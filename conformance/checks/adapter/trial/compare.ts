import type { Finding } from '../../../../reports/model';
import type { StoredMessage } from '../../../brokers/broker';
import { describeBytes, type TestMessage } from './messages';

const LOSSLESS_TEXT = ['base64', 'base64url', 'hex'] as const;

const same = (a: Uint8Array | null | undefined, b: Uint8Array | null): boolean =>
  a && b ? Buffer.compare(a, b) === 0 : a === b;

/** Where a stored value departs from the one that was sent, if it does. */
export function valueChange(sent: Uint8Array, stored: Uint8Array | null): string | undefined {
  if (same(stored, sent)) return undefined;
  const differsAt = sent.findIndex((byte, index) => stored?.[index] !== byte);
  const at = differsAt < 0 ? sent.length : differsAt;
  const from = (bytes: Uint8Array | null): string => describeBytes(bytes && bytes.subarray(at));
  return `from byte ${at}, ${from(stored)} in place of ${from(sent)}`;
}

/** Headers that the adapter adds are its own business. */
export function headerDifferences({ label, headers }: TestMessage, record: StoredMessage): Finding[] {
  const stored = new Map(Object.entries(record.headers));
  return Object.entries(headers)
    .filter(([name, text]) => !same(stored.get(name), Buffer.from(text)))
    .map(([name, text]) => ({
      expected: `the header "${name}" of ${label} to be ${describeBytes(Buffer.from(text))}`,
      observed: stored.has(name)
        ? describeBytes(stored.get(name))
        : `no such header among: ${[...stored.keys()].join(', ')}`,
    }));
}

export function strayHeaders(
  message: TestMessage,
  record: StoredMessage,
  others: readonly TestMessage[],
): Finding[] {
  // The name alone is no proof: an adapter may add a `content-type` of its own.
  const isAnothers = (name: string, text: string): boolean =>
    !Object.hasOwn(message.headers, name) && others.some(({ headers }) => headers[name] === text);
  const expected = `${message.label} to have no header of another message`;
  return Object.entries(record.headers)
    .filter(([name, bytes]) => isAnothers(name, Buffer.from(bytes).toString()))
    .map(([name]) => ({ expected, observed: `the header "${name}"` }));
}

export function keyDifferences(message: TestMessage, record: StoredMessage, inHeader = false): Finding[] {
  const { label, key } = message;
  const expected = `the key of ${label} to be ${describeBytes(key)}`;
  if (!inHeader) return same(record.key, key) ? [] : [{ expected, observed: describeBytes(record.key) }];

  const added = Object.entries(record.headers).filter(([name]) => !Object.hasOwn(message.headers, name));
  const named = added.filter(([name]) => /key(?:[-_]?(?:b64|base64|hex))?$/i.test(name));
  const forms = key
    ? [key, ...LOSSLESS_TEXT.map((text) => Buffer.from(Buffer.from(key).toString(text)))]
    : [];
  // Not every protocol can tell an empty header from none, so an empty key is judged as no key.
  const intact = key?.length
    ? added.some(([, bytes]) => forms.some((form) => same(bytes, form)))
    : named.every(([, bytes]) => bytes.length === 0);
  if (intact) return [];
  const observed = named.map(([name, bytes]) => `${describeBytes(bytes)} in "${name}"`).join(', ');
  const inAHeader = `${expected}, in a header: raw, base64 or hex`;
  return [{ expected: inAHeader, observed: observed || 'no header that holds it' }];
}
