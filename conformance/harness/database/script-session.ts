import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { escapeIdentifier, escapeLiteral, type Client, type DatabaseError } from 'pg';
import { from as copyFrom } from 'pg-copy-streams';
import { AS_NEW_SESSION, forOwnDatabase } from './own-database';

const COPY_IN = /^copy\b[^]*\bfrom\s+stdin\b/i;
const TRANSACTION_CONTROL = /^(begin|start|commit|end|rollback|abort|prepare\s+transaction)\b/i;
/** From the head of a dump: the text is sent as UTF-8, and servers before 17 have no such time-out. */
const NOT_FOR_THIS_SESSION = /^set\s+(client_encoding\b|transaction_timeout\s*=\s*0$)/i;
const OWNERSHIP = /^alter\b[^;]*\bowner\s+to\s+\S+$/i;
const PRIVILEGES = /^(grant|revoke|alter\s+default\s+privileges)\b/i;
const UNDEFINED_OBJECT = '42704';
const INSUFFICIENT_PRIVILEGE = '42501';
const MAINTENANCE_DATABASES = ['-', '', 'postgres', 'template1'];

/** What psql keeps while it runs a script and the files that it includes. */
export class ScriptSession {
  readonly variables = new Map<string, string>();
  private connectedTo: string | undefined;

  constructor(
    private readonly client: Client,
    private readonly database: string,
    private readonly inOneTransaction: boolean,
  ) {}

  /** `:name`, `:'name'` or `:"name"`. Anything else, such as the end of an array slice, stays as it is. */
  readonly interpolate = (reference: string): string => {
    const value = this.variables.get(reference.replace(/[:'"]/g, ''));
    if (value === undefined) return reference;
    if (reference.endsWith("'")) return escapeLiteral(value);
    return reference.endsWith('"') ? escapeIdentifier(value) : value;
  };

  /** Gives the rows of the result. `input` is asked for only by `COPY … FROM stdin`. */
  async execute(written: string, input: () => string | Buffer): Promise<unknown[][]> {
    const sql = forOwnDatabase(written, this.database);
    if (sql === undefined || NOT_FOR_THIS_SESSION.test(sql)) return [];
    if (this.inOneTransaction && TRANSACTION_CONTROL.test(sql))
      throw new Error('It has its own transactions.');
    // Inside a transaction, an error that is passed over would take the other statements with it.
    const standsAlone = this.client.getTransactionStatus() === 'I';
    try {
      if (!COPY_IN.test(sql)) return (await this.client.query({ text: sql, rowMode: 'array' })).rows;
      await pipeline(Readable.from([Buffer.from(input())]), this.client.query(copyFrom(sql)));
    } catch (error) {
      if (!standsAlone || !this.passesOver(sql, error as DatabaseError)) throw error;
    }
    return [];
  }

  /** Whichever database the script asks for, it gets the check's own. */
  async connect(name: string): Promise<void> {
    if (!MAINTENANCE_DATABASES.includes(name) && (this.connectedTo ??= name) !== name) {
      throw new Error(`it connects to ${this.connectedTo} and to ${name}, but a check has one database`);
    }
    for (const sql of AS_NEW_SESSION) await this.client.query(sql);
  }

  /** A dump names the roles of the server that it came from. */
  private passesOver(sql: string, { code, routine }: DatabaseError): boolean {
    if (/^(off|false|no|0)$/i.test(this.variables.get('ON_ERROR_STOP') ?? '')) return code !== undefined;
    if (OWNERSHIP.test(sql) && code === INSUFFICIENT_PRIVILEGE) return true;
    const noSuchRole = code === UNDEFINED_OBJECT && /role/.test(routine ?? '');
    return noSuchRole && (OWNERSHIP.test(sql) || PRIVILEGES.test(sql));
  }
}
