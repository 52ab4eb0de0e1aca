import { offLimits, serverOf } from '../faults/postgres/off-limits';
import { PostgresProxy } from '../faults/postgres/postgres-proxy';

/** Lets one process reach the database that it is given, and not the user's others on the same server. */
export class DatabaseDoor {
  /** For `startFenced`. */
  readonly given = new Set<string>();
  private proxy?: PostgresProxy;

  /** The URL to give it. */
  async admit(databaseUrl: string): Promise<string> {
    const server = serverOf(databaseUrl);
    if (!offLimits.get(server)?.size) {
      this.given.add(server);
      return databaseUrl;
    }
    // A pooled driver is given a database for each check.
    await this.close();
    this.proxy = await PostgresProxy.open(databaseUrl);
    return this.proxy.url;
  }

  async close(): Promise<void> {
    await this.proxy?.close();
  }
}
