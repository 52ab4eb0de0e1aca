import { Pool, type PoolConfig } from 'pg';

const ignore = (): void => undefined;

/** A pool that outlives dropped connections and never waits for ever on a silent one. */
export function createPool(config: PoolConfig): Pool {
  const pool = new Pool({
    fallback_application_name: 'outbox-relay',
    connectionTimeoutMillis: 10_000,
    query_timeout: 60_000,
    keepAlive: true,
    ...config,
  });
  // An unheard 'error' event ends the process. The pool discards the connection, and a query on it rejects.
  pool.on('error', ignore);
  pool.on('connect', (client) => client.on('error', ignore));
  return pool;
}
