import type { Tap } from '../faults/fault-proxy';
import type { StoredMessage } from './broker';

/**
 * An application's own topics or exchanges, renamed on the wire to ones that only one check has. So checks can run
 * side by side, and on a user's broker nothing touches the real ones.
 */
export interface Namespace {
  /** Renames, and has the broker ready for each name before it is used. It passes on each publish whole. */
  tap(inner: Tap): Tap;
  /** For a request that the tap has passed on. Undefined where it is no publish. */
  publishIn(request: Buffer): Promise<Publish> | undefined;
  /** What every destination has stored since the last call. */
  readNew(): Promise<(StoredMessage & { readonly destination: string })[]>;
  /** The broker's name for one of the application's. */
  realName(name: string): string;
  close(): Promise<unknown>;
}

export interface Publish {
  /** Unpacked, each with the application's name for where it goes. */
  readonly contents: readonly { readonly destination: string; readonly bytes: Buffer }[];
  /** The same publish, addressed so that the broker says no and keeps the connection. */
  readonly refused?: Buffer;
}
