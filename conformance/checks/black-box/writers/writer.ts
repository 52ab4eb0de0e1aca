import type { DriverEvent, TransactionEnd } from '../../../driver/relay-protocol';
import type { FaultProxy } from '../../../faults/fault-proxy';
import type { PostgresProxy } from '../../../faults/postgres/postgres-proxy';
import type { ProcessGroup } from '../../../support/process-group';

/** An event as an append gets it. It has a trace context only where a promise asks for one. */
export type StampedEvent = DriverEvent & { traceparent?: string };

/** One way to append. After any rejection it is closed, and never used again. */
export interface Appender {
  /** Begins a transaction and does other work in it, ahead of `append`. */
  open?(): Promise<void>;
  /** Begins a transaction unless one is open, appends, and leaves it open. */
  append(events: StampedEvent[]): Promise<void>;
  finish(end: TransactionEnd): Promise<void>;
  close(): Promise<void>;
  /** Of an append driver. */
  readonly process?: ProcessGroup;
  logTail?(): string;
}

/** An appender, with its own ways to the database and, for a driver, to the destination. */
export interface Writer {
  /** Below zero, to tell it from a relay instance. */
  readonly number: number;
  readonly appender: Appender;
  readonly database: PostgresProxy;
  readonly destination?: FaultProxy;
  /** A fault has touched its current transaction, which explains an error. */
  faulted?: boolean;
  /** Whether a journey's fault has met it, which does too. */
  isVictim?: () => boolean;
  /** Its connection is cut for good, or about to be. */
  doomed?: boolean;
  killed?: boolean;
}
