import { isUtf8 } from 'node:buffer';
import type { TestMessage } from './messages';

/** What an adapter's seam can take, beyond a key and a value of text. */
export interface Carries {
  /** False where the key and the value pass through a string. */
  readonly bytes: boolean;
  readonly headers: boolean;
}

/** Completes "certified for …". Undefined for a seam that takes everything. */
export function scopeOf({ bytes, headers }: Carries): string | undefined {
  if (bytes && headers) return undefined;
  return `${bytes ? 'bytes' : 'UTF-8 text only'}, with${headers ? '' : ' no'} headers`;
}

const isPrintable = (byte: number): boolean => byte >= 0x20 && byte < 0x7f;

/** Keeps the length, the markers, and enough disorder that no compression brings it under a size limit. */
const asText = (bytes: Uint8Array): Uint8Array =>
  isUtf8(bytes) ? bytes : bytes.map((byte) => (isPrintable(byte) ? byte : 0x21 + (byte % 94)));

/** The nearest message that the seam can take. Every send goes through this. */
export function fitted(message: TestMessage, { bytes, headers }: Carries): TestMessage {
  return {
    ...message,
    ...(!bytes && { key: message.key && asText(message.key), value: asText(message.value) }),
    ...(!headers && { headers: {} }),
  };
}
