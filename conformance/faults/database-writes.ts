import { Client, escapeIdentifier } from 'pg';
import { NotRun } from '../support/errors';
import { errorMessage } from '../support/error-message';

/** Before a write statement takes any row lock, after it has changed a row, or as it commits. */
export type WriteMoment = 'before' | 'statement' | 'commit';

export interface WriteRule {
  moments: readonly WriteMoment[];
  /** Narrows the fault to writes after which `rowsQuery` shows a row (of these events) in this status. */
  leading?: { rowsQuery: string; status: string; eventIds?: readonly string[] };
  /** Puts the row in the error's detail, as PostgreSQL does for a violated constraint. */
  quoteRow?: boolean;
}

/** The `application_name` of connections that `terminateConnections` spares. */
export const SUITE_CONNECTION = 'outbox-conformance';

const BARRIER_LOCK = 1_869_968_482;

const INSTALL = `
  CREATE SCHEMA outbox_conformance;
  CREATE SEQUENCE outbox_conformance.fired MINVALUE 0;
  SELECT nextval('outbox_conformance.fired');
  -- Unlogged, so that a publication of all tables leaves it out.
  CREATE UNLOGGED TABLE outbox_conformance.rule (
    action text, moments text[], rows_query text, status text, event_ids text[], quote_row boolean);

  CREATE FUNCTION outbox_conformance.fault() RETURNS trigger
  LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
  DECLARE
    armed outbox_conformance.rule;
    seen record;
    matched boolean := false;
  BEGIN
    SELECT * INTO armed FROM outbox_conformance.rule WHERE TG_ARGV[0] = ANY (moments);
    IF NOT FOUND THEN RETURN NULL; END IF;
    IF armed.rows_query IS NOT NULL THEN
      FOR seen IN EXECUTE armed.rows_query LOOP
        matched := matched OR (trim(seen.status::text) = armed.status
          AND (armed.event_ids IS NULL OR lower(seen.event_id::text) = ANY (armed.event_ids)));
      END LOOP;
      IF matched IS NOT TRUE THEN RETURN NULL; END IF;
    END IF;
    -- A sequence, because the count must outlive the rollback.
    PERFORM nextval('outbox_conformance.fired');
    IF armed.action = 'stall' THEN
      PERFORM pg_advisory_lock_shared(${BARRIER_LOCK}), pg_advisory_unlock_shared(${BARRIER_LOCK});
      RETURN NULL;
    ELSIF armed.quote_row THEN
      RAISE check_violation USING MESSAGE = 'write refused by a test fault',
        DETAIL = format('Failing row contains %s.', coalesce(NEW::text, OLD::text));
    END IF;
    RAISE EXCEPTION 'write refused by a test fault';
  END $$`;

const SUBJECT_TABLES = `
  SELECT n.nspname AS schema, c.relname AS name
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relkind = 'r' AND c.relpersistence <> 't'
    AND n.nspname NOT IN ('pg_catalog', 'information_schema', 'outbox_conformance')`;

function triggersOn(table: string): string {
  const writes = `INSERT OR UPDATE OR DELETE ON ${table}`;
  const call = (moment: WriteMoment): string => `EXECUTE FUNCTION outbox_conformance.fault('${moment}');`;
  return `
    CREATE TRIGGER outbox_conformance_before BEFORE ${writes} FOR EACH STATEMENT ${call('before')}
    CREATE TRIGGER outbox_conformance_statement AFTER ${writes} FOR EACH ROW ${call('statement')}
    CREATE CONSTRAINT TRIGGER outbox_conformance_commit AFTER ${writes}
      DEFERRABLE INITIALLY DEFERRED FOR EACH ROW ${call('commit')}`;
}

/** Real faults on whatever tables a subject made, one rule at a time. */
export class WriteFaults {
  private firedBefore = 0;

  /** Puts the triggers in place, disarmed. It needs a moment in which no write is open. */
  static async install(databaseUrl: string): Promise<WriteFaults> {
    const client = new Client({ connectionString: databaseUrl, application_name: SUITE_CONNECTION });
    client.on('error', () => undefined); // The next query reports it.
    await client.connect();
    try {
      await client.query(`SET lock_timeout = '20s'; ${INSTALL}`);
      const tables = await client.query<{ schema: string; name: string }>(SUBJECT_TABLES);
      const names = tables.rows.map(
        ({ schema, name }) => `${escapeIdentifier(schema)}.${escapeIdentifier(name)}`,
      );
      await client.query(names.map(triggersOn).join(''));
      return new WriteFaults(client);
    } catch (error) {
      await client.end();
      throw new NotRun(`The fault triggers could not be installed: ${errorMessage(error)}`);
    }
  }

  private constructor(private readonly client: Client) {}

  /** Makes matching writes fail. */
  refuse(rule: WriteRule): Promise<void> {
    return this.arm('refuse', rule);
  }

  /** Makes matching writes wait until `step` or `lift`. */
  async stall(rule: WriteRule): Promise<void> {
    await this.client.query(`SELECT pg_advisory_lock(${BARRIER_LOCK})`);
    await this.arm('stall', rule);
  }

  /** Lets the stalled writes go on, and stalls the next ones. */
  async step(): Promise<void> {
    await this.client.query(`SELECT pg_advisory_unlock(${BARRIER_LOCK}), pg_advisory_lock(${BARRIER_LOCK})`);
  }

  async lift(): Promise<void> {
    await this.client.query('DELETE FROM outbox_conformance.rule');
    await this.client.query('SELECT pg_advisory_unlock_all()');
  }

  /** How often the latest rule has matched. */
  async fired(): Promise<number> {
    return (await this.count('SELECT last_value AS count FROM outbox_conformance.fired')) - this.firedBefore;
  }

  /** A fault that never fired proves nothing. */
  async confirmFired(fault: string): Promise<void> {
    if ((await this.fired()) === 0) throw new NotRun(`The fault never fired: ${fault}.`);
  }

  /** How many of the database's connections wait for any lock, the stall included. */
  waitingConnections(): Promise<number> {
    return this.count(
      `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`,
    );
  }

  /** Terminates every connection to the database but the suite's own, and returns how many. */
  terminateConnections(): Promise<number> {
    return this.count(`
      SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity
      WHERE datname = current_database() AND backend_type = 'client backend'
        AND application_name <> '${SUITE_CONNECTION}'`);
  }

  close(): Promise<void> {
    return this.client.end();
  }

  private async arm(action: 'refuse' | 'stall', { moments, leading, quoteRow }: WriteRule): Promise<void> {
    this.firedBefore += await this.fired();
    await this.client.query(
      `WITH disarmed AS (DELETE FROM outbox_conformance.rule)
       INSERT INTO outbox_conformance.rule VALUES ($1, $2, $3, $4, $5, $6)`,
      [action, moments, leading?.rowsQuery, leading?.status, leading?.eventIds, quoteRow],
    );
  }

  private async count(sql: string): Promise<number> {
    return Number((await this.client.query<{ count: string }>(sql)).rows[0]?.count);
  }
}
