import { DatabaseError, escapeIdentifier, escapeLiteral, type Client, type QueryResult } from 'pg';
import { PostgresProxy } from '../../faults/postgres/postgres-proxy';
import { connectPostgres, createDatabase, type Database } from '../../services/postgres';
import { oneAtATime } from '../../support/one-at-a-time';
import type { Scope } from '../scope';
import { WriteFaults } from './write-faults';

export type TextRow = Record<string, string | null>;
export type { Client as DatabaseConnection };

const AS_TEXT = { getTypeParser: () => (text: string) => text };
const SESSION = `SET timezone = 'UTC'; SET datestyle = 'ISO'; SET statement_timeout = '60s'; SET lock_timeout = '20s'`;

/** The server refused the statement, as opposed to a lost connection. */
export const isSqlError = (error: unknown): error is DatabaseError => error instanceof DatabaseError;

/** One check's database, whose tables the suite does not know. It goes when the scope closes. */
export class TestDatabase {
  private installed?: Promise<WriteFaults>;
  /** A connection takes one query at a time. */
  private readonly inTurn = oneAtATime();
  private client?: Client;

  static async create(serverUrl: string, scope: Scope, template?: Database): Promise<TestDatabase> {
    const fresh = await createDatabase(serverUrl, template);
    scope.defer(() => fresh.drop());
    return new TestDatabase(fresh.url, scope);
  }

  constructor(
    readonly url: string,
    private readonly scope: Scope,
  ) {
    scope.defer(() => this.inTurn(async () => this.client?.end()));
  }

  get name(): string {
    return new URL(this.url).pathname.slice(1);
  }

  /** On the suite's own connection, with every value as text. */
  query<Row extends TextRow = TextRow>(text: string, values?: unknown[]): Promise<QueryResult<Row>> {
    return this.inTurn(async () => {
      if (!this.client) {
        this.client = await connectPostgres(this.url, { types: AS_TEXT });
        // A check may crash its own server.
        this.client.once('end', () => (this.client = undefined));
        await this.client.query(SESSION);
      }
      return this.client.query<Row>(text, values);
    });
  }

  /** The first value of the first row. */
  async number(text: string, values?: unknown[]): Promise<number> {
    return Number(Object.values((await this.query(text, values)).rows[0] ?? {})[0]);
  }

  /** The subject's way in, through which its connections can be faulted. */
  async proxy(url = this.url): Promise<PostgresProxy> {
    const proxy = await PostgresProxy.open(url);
    this.scope.defer(() => proxy.close());
    proxy.intercept({ waited: (ms) => this.scope.log.delay('the database', ms) });
    return proxy;
  }

  /** Call it first while no write is open: the triggers need a lock on each table. */
  writeFaults(rowsQuery?: string): Promise<WriteFaults> {
    return (this.installed ??= WriteFaults.install(this, this.scope.faults, rowsQuery).then((faults) => {
      this.scope.defer(() => faults.lift());
      return faults;
    }));
  }

  async liftWriteFaults(): Promise<void> {
    await (await this.installed)?.lift();
  }

  /** A setting for the sessions that begin from now on. */
  async setDefault(setting: string, value: string): Promise<void> {
    const [name, key] = [this.name, setting].map(escapeIdentifier);
    await this.query(`ALTER DATABASE ${name} SET ${key} = ${escapeLiteral(value)}`);
  }

  /** Moves the subject's sequences on, as thousands of other rows would. A window of ids then shows its end. */
  async skipNumbers(): Promise<void> {
    await this.query(`SELECT setval(name, next::bigint) FROM pg_sequences,
        format('%I.%I', schemaname, sequencename) name, LATERAL (SELECT last_value + 5000.0 * increment_by AS next) leap
      WHERE schemaname <> 'outbox_conformance' AND next BETWEEN min_value AND max_value / 2`);
  }

  /** The least distance between the server's clock and this machine's that a round trip proves. */
  async clockSkewMs(): Promise<number> {
    const before = Date.now();
    const serverTime = await this.number('SELECT extract(epoch FROM clock_timestamp()) * 1000');
    return Math.ceil(Math.max(0, before - serverTime, serverTime - Date.now() - 1));
  }

  /** How many connections wait for a lock. `pg_locks` shows those of other roles too. */
  waitingConnections(): Promise<number> {
    return this.number(`SELECT count(DISTINCT pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
      WHERE NOT granted AND datname = current_database()`);
  }
}
