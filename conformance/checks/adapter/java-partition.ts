const SEED = 0x9747b28c;
const MIX = 0x5bd1e995;

/** MurmurHash2 as Kafka's Java client has it, signed. */
export function murmur2(key: Uint8Array): number {
  const bytes = Buffer.from(key);
  const tail = bytes.length % 4;
  let hash = SEED ^ bytes.length;
  for (let offset = 0; offset < bytes.length - tail; offset += 4) {
    const word = Math.imul(bytes.readInt32LE(offset), MIX);
    hash = Math.imul(hash, MIX) ^ Math.imul(word ^ (word >>> 24), MIX);
  }
  if (tail) hash = Math.imul(hash ^ bytes.readUIntLE(bytes.length - tail, tail), MIX);
  hash = Math.imul(hash ^ (hash >>> 13), MIX);
  return hash ^ (hash >>> 15);
}

/** The sign bit is masked off, which is not the same as taking the absolute value. */
export const javaPartition = (key: Uint8Array, partitions: number): number =>
  (murmur2(key) & 0x7fffffff) % partitions;
