import { createHash } from 'node:crypto';

export function sha256(content: Uint8Array | string): string {
  return createHash('sha256').update(content).digest('hex');
}

/** Text, a count, or a nested SHA-256 in hex. Callers have already refused lone surrogates. */
export type DigestPart = string | number | { readonly sha256: string };

/** Hashes the domain, then each part: text as its length and its UTF-8, a hash as its 32 raw bytes. */
export function digest(domain: string, parts: readonly DigestPart[]): string {
  const hash = createHash('sha256');
  for (const part of [domain, ...parts]) {
    if (typeof part === 'number') hash.update(uint32(part));
    else if (typeof part === 'string') hash.update(uint32(Buffer.byteLength(part))).update(part);
    else hash.update(part.sha256, 'hex');
  }
  return hash.digest('hex');
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
