import { APIS } from './apis';
import { WireReader } from './wire';

/**
 * An ApiVersions reply that offers no version newer than the proxy can read, so that a future
 * broker cannot hand a client an address that goes unnoticed.
 */
export function capVersions(frame: Buffer, flexible: boolean): Buffer {
  const capped = Buffer.from(frame);
  // This reply's header has no tagged fields in any version.
  const reader = new WireReader(capped, flexible, 8);
  if (reader.int16() !== 0) return frame;
  reader.each(() => {
    const newest = APIS[reader.int16()]?.newest ?? Infinity;
    reader.int16();
    const offered = reader.take(2);
    offered.writeInt16BE(Math.min(offered.readInt16BE(), newest));
  });
  return capped;
}
