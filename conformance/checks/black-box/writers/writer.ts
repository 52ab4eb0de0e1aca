import type { DriverEvent, TransactionEnd } from '../../../driver/relay-protocol';

/** One connection that appends. After any rejection it is closed, and never used again. */
export interface Writer {
  /** Begins a transaction, appends, and leaves it open. */
  append(events: DriverEvent[]): Promise<void>;
  finish(end: TransactionEnd): Promise<void>;
  close(): Promise<void>;
}
