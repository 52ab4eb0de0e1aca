import { escapeIdentifier, escapeLiteral } from 'pg';
import { postgres, withConnection } from '../../services/postgres';
import type { Services } from '../../services/service';
import { ServicePool } from '../../services/service-pool';
import { errorMessage } from '../../support/error-message';
import { waitUntil } from '../../support/waiting';
import { LeftOut, NotRun } from '../check';
import type { Scope } from '../scope';
import { runSqlScript } from './sql-script';
import { TestDatabase } from './test-database';

const RECOVERY_TIMEOUT_MS = 120_000;
/** Far more transactions than a restore takes, as any server that has been in use has seen. */
const AGEING = `DO $$ BEGIN FOR i IN 1..20000 LOOP PERFORM pg_current_xact_id(); COMMIT; END LOOP; END $$`;
/** Recovery empties an unlogged table. It is made ahead of the crash, since its commit flushes the log. */
const WITNESS = 'CREATE UNLOGGED TABLE witness AS SELECT';

const shellWord = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;

async function startServer(services: Services, scope: Scope): Promise<string> {
  const { image = process.env.OUTBOX_POSTGRES_IMAGE } = await services.get(postgres);
  // Under another name, so that no URL setting leads back to a server that others use.
  const name = 'spare-postgres';
  const pool = new ServicePool({ [name]: { image } });
  scope.defer(() => pool.stop());
  try {
    return (await pool.get({ ...postgres, name })).url;
  } catch (error) {
    // One that is there to be started, and is too slow, is the machine's doing.
    if (/Waited \d+ ms|timed? ?out|within \d+/i.test(errorMessage(error)))
      throw new NotRun(`A server of its own did not start in time: ${errorMessage(error)}`);
    throw new LeftOut(
      `it needs a server of its own, and none started (${errorMessage(error).split('\n')[0] ?? ''})`,
    );
  }
}

/**
 * A PostgreSQL server for one check, which may crash it. It is driven through SQL alone, so that a container and
 * a local process are alike.
 */
export class OwnServer {
  static async start(services: Services, scope: Scope): Promise<OwnServer> {
    const server = new OwnServer(await startServer(services, scope), services, scope);
    // What a commit has not flushed stays in memory until the crash.
    for (const sql of [
      AGEING,
      WITNESS,
      `ALTER SYSTEM SET wal_writer_delay = '10s'`,
      'SELECT pg_reload_conf()',
    ])
      await server.admin.query(sql);
    return server;
  }

  private readonly admin: TestDatabase;

  private constructor(
    readonly url: string,
    private readonly services: Services,
    private readonly scope: Scope,
  ) {
    this.admin = new TestDatabase(url, scope);
  }

  /** Kills a backend, upon which the server drops every session and recovers from its log. Returns when it has. */
  async crash(): Promise<void> {
    const fault = this.scope.faults.arm('kill', 'the crash of the database');
    await this.admin.query(`COPY (SELECT) TO PROGRAM 'kill -9 $PPID'`).catch(() => undefined);
    const witnesses = (): Promise<unknown> =>
      this.admin.query('SELECT FROM witness').then(
        ({ rows }) => rows.length === 0,
        () => false,
      );
    await waitUntil('the database to recover', witnesses, { timeoutMs: RECOVERY_TIMEOUT_MS });
    await this.admin.query('INSERT INTO witness DEFAULT VALUES');
    fault.strike();
  }

  /** Dumps a database, and loads it into a fresh server under the same name and logins. Returns its URL there. */
  async restoreElsewhere(database: TestDatabase): Promise<string> {
    const fault = this.scope.faults.arm('circumstance', 'the restore into a fresh server');
    const url = new URL(database.url);
    const roles = await this.output('pg_dumpall --roles-only');
    const dump = await this.output(`pg_dump --inserts ${shellWord(database.name)}`);
    const slots = await database.query<{ slot_name: string; plugin: string }>(
      'SELECT slot_name, plugin FROM pg_replication_slots WHERE database = current_database() AND NOT temporary',
    );
    const fresh = await startServer(this.services, this.scope);
    const create = `CREATE DATABASE ${escapeIdentifier(database.name)} TEMPLATE template0 ENCODING 'UTF8';`;
    const logins = roles.replace(`CREATE ROLE ${url.username};`, '').replace(/^\\.*/gm, '');
    await withConnection(fresh, async (client) => {
      for (const statement of `${create}\n${logins}`.split(/;\n/)) await client.query(statement);
    });
    url.host = new URL(fresh).host;
    await withConnection(url.href, async (client) => {
      await runSqlScript(client, { text: dump });
      // No dump holds a slot, so an operator makes each anew.
      for (const { slot_name, plugin } of slots.rows)
        await client.query('SELECT pg_create_logical_replication_slot($1, $2)', [slot_name, plugin]);
    }).catch((error: unknown) => {
      throw new NotRun(`The dump did not load into a fresh server: ${errorMessage(error)}`);
    });
    fault.strike();
    return url.href;
  }

  /** Runs one of PostgreSQL's client programs beside the server. */
  private async output(command: string): Promise<string> {
    const { username, password } = new URL(this.url);
    const port = await this.admin.number(`SELECT current_setting('port')`);
    const login = `PGHOST=127.0.0.1 PGPORT=${port} PGUSER=${shellWord(username)} PGPASSWORD=${shellWord(password)}`;
    try {
      await this.admin.query(
        `COPY (SELECT WHERE false) TO PROGRAM ${escapeLiteral(`${login} ${command} > dump.sql`)}`,
      );
    } catch {
      throw new LeftOut(`the server could not run ${command.split(' ')[0] ?? ''}`);
    }
    return (await this.admin.query(`SELECT pg_read_file('dump.sql') AS text`)).rows[0]?.text ?? '';
  }
}
