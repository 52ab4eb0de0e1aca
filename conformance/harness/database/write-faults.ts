import { escapeLiteral } from 'pg';
import { errorMessage } from '../../support/error-message';
import { NotRun } from '../../support/errors';
import type { ArmedFault, FaultLedger, FaultOptions } from '../fault-ledger';
import type { TestDatabase } from './test-database';

/** Before a write statement takes any row lock, after it has changed a row, or as it commits. */
export type WriteMoment = 'before' | 'statement' | 'commit';

export interface WriteRule {
  moments: readonly WriteMoment[];
  /** Narrows the fault to writes after which `rowsQuery` shows one of these events in this status. */
  leading?: { status: string; eventIds: readonly string[] };
  /** Puts the row in the error's detail, as PostgreSQL does for a violated constraint. */
  quoteRow?: boolean;
}

const LOCK_CLASS = 1_869_968_482;
const BARRIER = `${LOCK_CLASS}, 0`;

/**
 * A rule is a set of flags, each an advisory lock that the suite holds. A trigger would read a table through
 * the subject's snapshot, and so miss a rule armed later. Every flag adds to a rule, so half a rule does less.
 */
const install = (rowsQuery: string): string => `
  CREATE SCHEMA outbox_conformance;
  CREATE SEQUENCE outbox_conformance.fired MINVALUE 0;
  SELECT nextval('outbox_conformance.fired');

  CREATE FUNCTION outbox_conformance.flag(name text) RETURNS boolean LANGUAGE sql AS $$
    SELECT CASE WHEN pg_try_advisory_lock_shared(${LOCK_CLASS}, hashtext(name))
      THEN NOT pg_advisory_unlock_shared(${LOCK_CLASS}, hashtext(name)) ELSE true END $$;
  CREATE FUNCTION outbox_conformance.rows_query() RETURNS text LANGUAGE sql
    AS ${escapeLiteral(`SELECT ${escapeLiteral(rowsQuery)}::text`)};

  CREATE FUNCTION outbox_conformance.fault() RETURNS trigger
  LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
  DECLARE
    action text;
    seen record;
    matched boolean;
  BEGIN
    IF NOT outbox_conformance.flag(TG_ARGV[0]) THEN RETURN NULL; END IF;
    SELECT name INTO action FROM unnest('{stall,refuse,quote}'::text[]) name WHERE outbox_conformance.flag(name);
    matched := outbox_conformance.flag('every write');
    IF NOT matched AND outbox_conformance.flag('some rows') THEN
      FOR seen IN EXECUTE outbox_conformance.rows_query() LOOP
        matched := matched OR outbox_conformance.flag(concat(trim(seen.status::text), ' ', lower(seen.event_id::text)));
      END LOOP;
    END IF;
    IF action IS NULL OR NOT matched THEN RETURN NULL; END IF;
    -- A sequence, because the count must outlive the rollback.
    PERFORM nextval('outbox_conformance.fired');
    IF action = 'stall' THEN
      PERFORM pg_advisory_lock_shared(${BARRIER}), pg_advisory_unlock_shared(${BARRIER});
      RETURN NULL;
    ELSIF action = 'quote' THEN
      RAISE check_violation USING MESSAGE = 'write refused by a test fault',
        DETAIL = format('Failing row contains %s.', coalesce(NEW::text, OLD::text));
    END IF;
    RAISE EXCEPTION 'write refused by a test fault';
  END $$`;

export const SUBJECT_TABLES = `
  SELECT c.oid, format('%I.%I', n.nspname, c.relname) AS name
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

/** Real faults on whatever tables a subject made, one rule at a time. Each rule goes in the ledger. */
export class WriteFaults {
  private latest?: ArmedFault;
  private counted = 0;

  static async install(database: TestDatabase, ledger: FaultLedger, rowsQuery = ''): Promise<WriteFaults> {
    try {
      const { rows } = await database.query<{ name: string }>(SUBJECT_TABLES);
      await database.query(`${install(rowsQuery)}; ${rows.map(({ name }) => triggersOn(name)).join('')}`);
      return new WriteFaults(database, ledger);
    } catch (error) {
      throw new NotRun(`The fault triggers could not be installed: ${errorMessage(error)}`);
    }
  }

  private constructor(
    private readonly database: TestDatabase,
    private readonly ledger: FaultLedger,
  ) {}

  /** Makes matching writes fail. */
  async refuse(rule: WriteRule, text: string, options?: FaultOptions): Promise<ArmedFault> {
    await this.lift();
    const fault = (this.latest = this.ledger.arm('refuse-write', text, options));
    await this.raise(rule.quoteRow ? 'quote' : 'refuse', rule);
    return fault;
  }

  /** Makes matching writes wait until `step` or `lift`. */
  async stall(rule: WriteRule, text: string, options?: FaultOptions): Promise<ArmedFault> {
    await this.lift();
    const fault = (this.latest = this.ledger.arm('stall-write', text, options));
    await this.database.query(`SELECT pg_advisory_lock(${BARRIER})`);
    await this.raise('stall', rule);
    return fault;
  }

  /** Lets the stalled writes go on, and stalls the next ones. */
  async step(): Promise<void> {
    await this.database.query(`SELECT pg_advisory_unlock(${BARRIER}), pg_advisory_lock(${BARRIER})`);
  }

  async lift(): Promise<void> {
    if (!this.latest) return;
    await this.database.query('SELECT pg_advisory_unlock_all()');
    await this.fired();
  }

  /** How often the latest rule has matched. It brings the ledger up to date. */
  async fired(): Promise<number> {
    const total = await this.database.number('SELECT last_value FROM outbox_conformance.fired');
    this.latest?.strike(total - this.counted);
    this.counted = total;
    return this.latest?.strikes ?? 0;
  }

  private async raise(action: string, { moments, leading }: WriteRule): Promise<void> {
    const rows = leading
      ? ['some rows', ...leading.eventIds.map((id) => `${leading.status} ${id}`)]
      : ['every write'];
    await this.database.query(
      `SELECT pg_advisory_lock(${LOCK_CLASS}, hashtext(name)) FROM unnest($1::text[]) name`,
      [[action, ...rows, ...moments]],
    );
  }
}
