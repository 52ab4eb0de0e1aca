/** Carries the key on brokers whose messages have none. */
export const KEY_HEADER = 'message-key';

/** JetStream and amqplib each stop at 64 KiB, with their own framing. */
const MAX_HEADER_BYTES = 60_000;

/** Refuses headers that cannot travel beside a key of that many bytes. */
export function validateHeaders(headers: Record<string, string>, keyBytes: number): void {
  // It could not be told from the key.
  if (Object.hasOwn(headers, KEY_HEADER))
    throw new Error(`The header name "${KEY_HEADER}" is reserved for the key.`);
  const bytes = keyBytes + Buffer.byteLength(Object.entries(headers).flat().join(''));
  if (bytes > MAX_HEADER_BYTES)
    throw new RangeError(
      `The key and headers have ${bytes} bytes, and the broker takes ${MAX_HEADER_BYTES}.`,
    );
}
