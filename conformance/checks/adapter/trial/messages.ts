import { randomBytes } from 'node:crypto';
import type { AdapterMessage } from '../../../driver/adapter/adapter-contract';

export interface TestMessage extends AdapterMessage {
  /** Its name in findings. */
  readonly label: string;
  /** ASCII that only this message's value holds, at both ends, so that a shortened quote still shows it. */
  readonly marker: string;
}

export interface MessageParts extends Partial<Omit<TestMessage, 'label'>> {
  /** What goes between the markers. By default the value is JSON text. */
  readonly filling?: Uint8Array;
}

/** Every marker begins with this, so a fault can wait for any message of a check. */
export const MARKER_PREFIX = 'obxm';

export const newMarker = (): string => MARKER_PREFIX + randomBytes(5).toString('hex');

const MARKERS = new RegExp(`${MARKER_PREFIX}[0-9a-f]{10}`, 'g');

export function markersIn(value: Uint8Array | null): Set<string> {
  const text = Buffer.from(value ?? []).toString('latin1');
  return new Set(text.match(MARKERS));
}

/** Beyond the usual limits of clients too, where an adapter may have a size test of its own. */
export const huge = (): MessageParts => ({ filling: randomBytes(4 * 1024 * 1024) });

export function testMessage(
  label: string,
  topic: string,
  { filling, ...parts }: MessageParts = {},
): TestMessage {
  const marker = newMarker();
  const value = filling
    ? Buffer.concat([Buffer.from(marker), filling, Buffer.from(marker)])
    : Buffer.from(`{"a":"${marker}","z":"${marker}"}`);
  return { label, marker, topic, key: Buffer.from('order-1'), value, headers: { origin: 'suite' }, ...parts };
}

export function describeBytes(bytes: Uint8Array | null | undefined): string {
  if (!bytes) return bytes === null ? 'null' : 'nothing';
  if (bytes.length === 0) return 'empty';
  const start = Buffer.from(bytes.subarray(0, 48));
  const isText = /^[ -~]*$/.test(start.toString('latin1'));
  const shown = isText ? JSON.stringify(start.toString()) : start.toString('hex').replace(/..(?!$)/g, '$& ');
  return bytes.length > start.length ? `${shown}… (${bytes.length} bytes)` : shown;
}
