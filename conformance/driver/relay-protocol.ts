/** Version 1 of the relay driver protocol. Times are RFC 3339 in UTC, and null means absent. */
export const PROTOCOL_VERSION = 1;

export type Capability = 'reports' | 'failure-log' | 'wiring' | 'fail-open' | 'scheduler';
export type TransactionEnd = 'commit' | 'rollback';

export interface Hello {
  name: string;
  clock: 'injected' | 'real';
  capabilities: Capability[];
  /** SQL that returns `event_id`, `status`, `attempt_count` and `next_attempt_at`. */
  rowsQuery: string;
}

export interface StartParams {
  databaseUrl: string;
  batchSize: number;
  maxAttempts: number;
  inFlightTimeoutMs: number;
  /** The delay before the first retry. */
  retryDelayMs: number;
  /** The broker setting, which may be blank. */
  selectedBroker: string;
  /** The `brokerId` of a broker that calls `send`, or null for none. */
  providedBroker: string | null;
  reporter: 'production' | 'forward';
  /** The relay is to run by itself, on the real time. Only for a driver with the capability `scheduler`. */
  scheduler?: boolean;
}

export interface DriverEvent {
  eventId: string;
  eventType: string;
  aggregateType: string;
  aggregateId: string;
  correlationId: string;
  idempotencyKey: string;
  occurredAt: string;
  /** JSON text. */
  payload: string;
}

export interface AppendParams {
  events: DriverEvent[];
  end: TransactionEnd | 'open';
}

export interface PassResult {
  /** Absent where the entry point returns nothing. */
  outcomes?: readonly { eventId: string; outcome: string }[];
}

export interface SendParams {
  topic: string;
  /** Base64. */
  key: string | null;
  /** Base64. */
  value: string;
  headers: Record<string, string>;
}

type Awaitable<T> = T | Promise<T>;

/** What the suite asks of a driver. A throw is an error reply. */
export interface RelayDriver {
  hello(params: { protocol: number }): Awaitable<Hello>;
  start(params: StartParams): Awaitable<unknown>;
  append(params: AppendParams): Awaitable<unknown>;
  finish(params: { end: TransactionEnd }): Awaitable<unknown>;
  runOnce(params: { now: string }): Awaitable<PassResult>;
  publishFailOpen(params: { correlationId: string; payload: string }): Awaitable<unknown>;
  flushLogs(params: { marker: string }): Awaitable<unknown>;
  stop(): Awaitable<unknown>;
}

/** What a driver asks of the suite. An error reply rejects with its message. */
export interface SuitePort {
  send(params: SendParams): Promise<void>;
  report(params: { report: object }): Promise<void>;
}

export type RelayDriverFactory = (suite: SuitePort) => Awaitable<RelayDriver>;
