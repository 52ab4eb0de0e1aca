import { excerpt } from '../../../support/excerpt';
import type { RelayInstance } from './relay-instance';
import type { Rig } from './rig';

/** Clients read thousands of types and columns as they connect, whatever the backlog. */
const READS_THE_CATALOGUE =
  /\bfrom\s+(information_schema\.|(pg_catalog\.)?pg_(type|class|attribute|namespace|proc)\b)/i;

interface Peak {
  rows: number;
  sql: string;
}

/** Measures a relay's reads on the wire. What it has read and not delivered is what it holds, in any language. */
export class ReadMeter {
  /** The most events in one reply. */
  readonly batch: Peak = { rows: 0, sql: '' };
  /** The most rows that were read and not yet delivered. */
  readonly held: Peak = { rows: 0, sql: '' };

  constructor({ parts: { events, log } }: Rig, relay: RelayInstance) {
    const read = new Set<string>();
    relay.proxies.database.intercept({
      after: ({ sql }, { bytes, returnedRows }) => {
        const ids = events.mentionedIn(bytes.toString('latin1'));
        for (const id of ids) read.add(id);
        if (ids.length > 0) for (const id of read) if (!log.outstanding.has(id)) read.delete(id);
        raise(this.batch, ids.length, sql);
        raise(this.held, Math.max(READS_THE_CATALOGUE.test(sql) ? 0 : returnedRows, read.size), sql);
        return undefined;
      },
    });
  }
}

function raise(peak: Peak, rows: number, sql: string): void {
  if (rows > peak.rows) Object.assign(peak, { rows, sql: excerpt(sql.replace(/\s+/g, ' ').trim(), 300) });
}
