/** What a client sends before it waits for the server: a simple query, or extended messages up to their Sync. */
export interface RoundTrip {
  /** The statements that it executes, as the client wrote them but for comments. */
  readonly sql: string;
  /** With its parameters. */
  readonly bytes: Buffer;
  /** Whether its connection has been closed. */
  readonly isCut: () => boolean;
  /** No transaction was open as it was sent. */
  readonly opensTransaction: boolean;
  /** The same for all round trips of one transaction. Known once the one before it has its reply. */
  readonly transaction: Transaction;
}

export interface Transaction {
  /** Unset while it is open, and for good when its session is lost with no reply to tell. */
  result?: 'committed' | 'rolled-back';
}

export interface Reply {
  readonly bytes: Buffer;
  /** Rows returned or changed. */
  readonly rows: number;
  readonly returnedRows: number;
  /** Whether a statement says that it changed a row. */
  readonly wrote: boolean;
  readonly failed: boolean;
  /** The failure is one that an interceptor asked for. */
  readonly injected: boolean;
}

type Awaitable<T> = T | Promise<T>;

/** Either method may take its time, and the round trip waits. */
export interface Interceptor {
  /**
   * `error` has the server raise a real error in place of the request, and `raise` names its condition.
   * `cut` closes the connection before it.
   */
  before?(trip: RoundTrip): Awaitable<'error' | { raise: string } | 'cut' | undefined>;
  /** Hears how long the server took over each answer, to a login too. */
  waited?(ms: number): void;
  /** The server has done the work. `cut` closes the connection in place of the reply. */
  after?(trip: RoundTrip, reply: Reply): Awaitable<'cut' | undefined>;
}
