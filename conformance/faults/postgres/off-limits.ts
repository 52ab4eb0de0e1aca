import { Client, type ClientConfig } from 'pg';

/** For each server, as `serverOf` names it: the databases that are the user's own, which no proxy lets a client into. */
export const offLimits = new Map<string, ReadonlySet<string>>();

/** The URL alone says whether to use TLS. An inherited `PGSSLMODE` is meant for another server. */
export const clientConfig = (url: string): ClientConfig => ({ connectionString: url, ssl: false });

/** Where a client of this URL connects, as `reach` would list it. */
export function serverOf(url: string): string {
  const { host, port } = new Client(clientConfig(url));
  return `${host}${host.startsWith('/') ? '/.s.PGSQL.' : ':'}${port}`;
}
