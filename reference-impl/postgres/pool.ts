import { Pool, type PoolConfig } from 'pg';

export const DEFAULT_STATEMENT_TIMEOUT_MS = 60_000;
const CONNECTION_TIMEOUT_MS = 10_000;
/** SQLSTATEs of a server that is read-only, shutting down or out of reach. */
const SERVER_IS_GONE = /^(25006|57P|08)/;

const ignore = (): void => undefined;

/** A pool that outlives dropped connections and a failover, and never waits for ever on a silent link. */
export function createPool(config: PoolConfig): Pool {
  const pool = new Pool({
    fallback_application_name: 'outbox-relay',
    connectionTimeoutMillis: Math.min(CONNECTION_TIMEOUT_MS, config.query_timeout ?? Infinity),
    // Kept by the client: a server's own limit is session state, and cannot end a wait on a silent link.
    query_timeout: DEFAULT_STATEMENT_TIMEOUT_MS,
    keepAlive: true,
    ...config,
  });
  // An unheard 'error' event ends the process. The pool discards the connection, and a query on it rejects.
  pool.on('error', ignore);
  pool.on('connect', (client) => client.on('error', ignore));
  pool.on('release', (error: unknown) => {
    if (condemnsServer(error)) discardIdleConnections(pool);
  });
  return pool;
}

/** An error that the server did not send is the link's: a time-out or a reset. */
function condemnsServer(error: unknown): boolean {
  if (typeof error !== 'object' || !error) return false;
  return !('severity' in error) || ('code' in error && SERVER_IS_GONE.test(String(error.code)));
}

/** They lead to the same server, and each would cost a failed pass of its own. */
function discardIdleConnections(pool: Pool): void {
  for (let count = pool.idleCount - pool.waitingCount; count > 0; count -= 1)
    pool.connect().then((client) => client.release(true), ignore);
}
