/** Carries the key on brokers whose messages have none. */
export const KEY_HEADER = 'message-key';

/** A message's own header of this name could not be told from the key. */
export function refuseKeyHeader(headers: Record<string, string>): void {
  if (Object.hasOwn(headers, KEY_HEADER))
    throw new Error(`The header name "${KEY_HEADER}" is reserved for the key.`);
}
