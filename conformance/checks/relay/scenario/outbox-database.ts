import { Client, DatabaseError, escapeIdentifier, escapeLiteral } from 'pg';
import { DriverFault } from '../../../driver/driver-fault';
import { SUITE_CONNECTION, WriteFaults } from '../../../faults/database-writes';
import { createDatabase } from '../../../services/postgres';
import { Rows } from './rows';

type FreshDatabase = Awaited<ReturnType<typeof createDatabase>>;

const AS_TEXT = { getTypeParser: () => (text: string) => text };
const SESSION = `SET timezone = 'UTC'; SET datestyle = 'ISO'; SET statement_timeout = '30s'`;

/** One check's database, seen from the suite's own connection. */
export class OutboxDatabase {
  private installedFaults?: WriteFaults;
  private lastQuery: Promise<unknown> = Promise.resolve();

  static async create(serverUrl: string, rowsQuery: string): Promise<OutboxDatabase> {
    const fresh = await createDatabase(serverUrl);
    const client = new Client({
      connectionString: fresh.url,
      application_name: SUITE_CONNECTION,
      types: AS_TEXT,
    });
    client.on('error', () => undefined); // The next query reports it.
    const database = new OutboxDatabase(fresh, client, rowsQuery);
    try {
      await client.connect();
      await client.query(SESSION);
      await database.setTimeZone('UTC');
      return database;
    } catch (error) {
      await database.drop();
      throw error;
    }
  }

  private constructor(
    private readonly fresh: FreshDatabase,
    private readonly client: Client,
    readonly rowsQuery: string,
  ) {}

  get url(): string {
    return this.fresh.url;
  }

  /** The zone of connections made from now on. */
  async setTimeZone(zone: string): Promise<void> {
    await this.query(
      `ALTER DATABASE ${escapeIdentifier(this.fresh.name)} SET timezone = ${escapeLiteral(zone)}`,
    );
  }

  /** The least distance between the server's clock and this machine's that a round trip proves. */
  async clockSkewMs(): Promise<number> {
    const before = Date.now();
    const { rows } = await this.query('SELECT extract(epoch FROM clock_timestamp()) * 1000 AS ms');
    const serverTime = Number(rows[0]?.ms);
    return Math.ceil(Math.max(0, before - serverTime, serverTime - Date.now() - 1));
  }

  async rows(): Promise<Rows> {
    try {
      return new Rows(await this.query(this.rowsQuery));
    } catch (error) {
      if (!(error instanceof DatabaseError)) throw error;
      throw new DriverFault('rowsQuery to run at any moment', `it failed: ${error.message}`);
    }
  }

  /** Call it first while no write is open: the triggers need a lock on each table. */
  async faults(): Promise<WriteFaults> {
    return (this.installedFaults ??= await WriteFaults.install(this.url));
  }

  async liftFaults(): Promise<void> {
    await this.installedFaults?.lift();
  }

  /** How many connections wait for a lock. */
  async waitingConnections(): Promise<number> {
    const { rows } = await this.query(
      `SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`,
    );
    return rows.length;
  }

  async drop(): Promise<void> {
    await Promise.all([this.client.end(), this.installedFaults?.close()]);
    await this.fresh.drop();
  }

  /** Sends arrive together, and a connection takes one query at a time. */
  private query(sql: string) {
    const result = this.lastQuery.then(() => this.client.query<Record<string, string | null>>(sql));
    this.lastQuery = result.catch(() => undefined);
    return result;
  }
}
