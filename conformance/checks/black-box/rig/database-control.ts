import { escapeIdentifier, escapeLiteral, type Client } from 'pg';
import { SUITE_CONNECTION, WriteFaults } from '../../../faults/database-writes';
import { waitUntil } from '../../../support/waiting';
import { connect } from '../writers/sql-writer';
import type { Defer } from './open-rig';

const TIMEOUT_MS = 60_000;
const OWN_SLOTS = 'pg_replication_slots WHERE database = current_database()';
const OTHER_CONNECTIONS = `pg_stat_activity WHERE datname = current_database()
  AND backend_type IN ('client backend', 'walsender') AND application_name <> '${SUITE_CONNECTION}'`;
const LOCK_EVERY_TABLE = `DO $$ BEGIN EXECUTE (
  SELECT format('LOCK TABLE %s IN ACCESS EXCLUSIVE MODE', string_agg(relid::regclass::text, ', '))
  FROM pg_stat_user_tables); END $$`;

/** Faults in a database whose tables the suite does not know. */
export class DatabaseControl {
  constructor(
    private readonly url: string,
    private readonly client: Client,
    private readonly defer: Defer,
  ) {
    defer(() => client.end());
  }

  async writeFaults(): Promise<WriteFaults> {
    const faults = await WriteFaults.install(this.url);
    this.defer(() => faults.close());
    return faults;
  }

  terminateConnections(): Promise<number> {
    return this.count(`SELECT count(pg_terminate_backend(pid)) FROM ${OTHER_CONNECTIONS}`);
  }

  terminateLogReaders(): Promise<number> {
    return this.count(`SELECT count(pg_terminate_backend(active_pid)) FROM ${OWN_SLOTS} AND active`);
  }

  /** Applies to connections made from now on. */
  async setTimeZone(zone: string): Promise<void> {
    const name = escapeIdentifier(new URL(this.url).pathname.slice(1));
    await this.client.query(`ALTER DATABASE ${name} SET timezone = ${escapeLiteral(zone)}`);
  }

  /** Makes every query of any table wait, so that it can be cancelled: a real error on a sound connection. */
  async lockTables(): Promise<TableLock> {
    const locker = await connect(this.url, TIMEOUT_MS);
    this.defer(() => locker.end());
    const pid = Number((await locker.query<{ pid: number }>('SELECT pg_backend_pid() AS pid')).rows[0]?.pid);
    let settled = false;
    // The lock may lose a deadlock. Nothing is cancelled then, which the caller sees.
    const locking = locker
      .query(`BEGIN; ${LOCK_EVERY_TABLE}`)
      .catch(() => undefined)
      .finally(() => (settled = true));
    const queued = async (): Promise<boolean> =>
      settled || (await this.count(`SELECT cardinality(pg_blocking_pids(${pid})) AS count`)) > 0;
    await waitUntil('the table lock to be asked for', queued, { timeoutMs: TIMEOUT_MS });
    return {
      cancelWaiting: () =>
        this.count(
          `SELECT count(pg_cancel_backend(pid)) FROM ${OTHER_CONNECTIONS} AND ${pid} = ANY (pg_blocking_pids(pid))`,
        ),
      release: () => locking.then(() => locker.end()),
    };
  }

  private async count(sql: string): Promise<number> {
    return Number((await this.client.query<{ count: string }>(sql)).rows[0]?.count);
  }
}

export interface TableLock {
  cancelWaiting(): Promise<number>;
  release(): Promise<void>;
}
