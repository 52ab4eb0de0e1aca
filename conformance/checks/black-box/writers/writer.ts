import type { DriverEvent, TransactionEnd } from '../../../driver/relay-protocol';
import type { FaultProxy } from '../../../faults/fault-proxy';
import type { PostgresProxy } from '../../../faults/postgres/postgres-proxy';
import type { ProcessGroup } from '../../../support/process-group';
import type { TestEvent } from '../rig/event-source';
import type { AppendFailed } from './writers';

/** An event as an append gets it. It has a trace context only where a promise asks for one. */
export type StampedEvent = DriverEvent & { traceparent?: string };

/** One way to append. After any rejection it is closed, and never used again. */
export interface Appender {
  /** Begins a transaction and does other work in it, ahead of `append`. */
  open?(): Promise<void>;
  /** Begins a transaction unless one is open, appends, and leaves it open. */
  append(events: StampedEvent[], stopsMidway?: boolean): Promise<void>;
  finish(end: TransactionEnd): Promise<void>;
  close(): Promise<void>;
  /** Of an append driver. */
  readonly process?: ProcessGroup;
  logTail?(): string;
}

/** Whoever appends, with a way of its own to the database. */
export interface Author {
  /** Below zero, to tell it from a relay instance. */
  readonly number: number;
  readonly database: PostgresProxy;
  /** Whether a journey's fault has met it, which explains an error. */
  isVictim?: () => boolean;
  /** Its connection is cut for good, or about to be. */
  doomed?: boolean;
}

/** An appender and, for a driver, its way to the destination. */
export interface Writer extends Author {
  readonly appender: Appender;
  readonly destination?: FaultProxy;
  /** A fault has touched its current transaction. */
  faulted?: boolean;
  killed?: boolean;
}

export interface OpenTransaction {
  readonly writer: Author;
  /** As the wire shows it. Some appends do all their work as they commit. */
  readonly isOpen: boolean;
  /** Returns once the result is known. A writer whose own send is being held finishes later. */
  end(end: TransactionEnd): Promise<void>;
}

/** Runs as many transactions at once as are asked for, and records each. Rejects with `AppendFailed`. */
export interface Writing {
  readonly all: Iterable<Author>;
  /** Every failure, also those that came after `end` had returned. */
  readonly failures: readonly AppendFailed[];
  readonly logTail: string;
  /** A driver has reported a commit with no write on its own connections, so another process writes for it. */
  readonly goesAround?: boolean;
  take(): Promise<Author>;
  /** Opens writers ahead of time, so that transactions can start together. */
  prepare(count: number): Promise<unknown>;
  /** A writer whose transaction has begun, where the append allows that. Give it to `begin`. */
  headStart(): Promise<Author | undefined>;
  /** With `stopsMidway`, the statements of `append.sql` that follow the payload's wait for the commit. */
  begin(events: readonly TestEvent[], given?: Author, stopsMidway?: boolean): Promise<OpenTransaction>;
  write(events: readonly TestEvent[], end?: TransactionEnd): Promise<void>;
  /** Whether its process was there to be killed. Whatever it had open fails, and is recorded. */
  kill(author: Author): Promise<boolean>;
  pause(author: Author): (() => void) | undefined;
  /** Also ends each transaction that a scenario has left open, which may rightly hold up the relay. */
  heal(): Promise<void>;
  /** Closes the idle writers. Later transactions open new ones. */
  disconnect(): Promise<void>;
  close(): Promise<void>;
}
