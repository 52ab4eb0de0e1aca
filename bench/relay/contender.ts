import type { Pool } from 'pg';
import type { OutboxEvent } from '../../reference-impl';

export type Sink = (eventId: string) => Promise<void>;

export interface Contender {
  readonly name: string;
  /** Counts the rows that are not yet recorded as delivered. */
  readonly unfinishedQuery: string;
  /** Creates the schema and commits the events. Not timed. */
  load(pool: Pool, url: string, events: readonly OutboxEvent[]): Promise<void>;
  /** Starts delivering to the sink, and returns how to stop. */
  start(url: string, sink: Sink): Promise<() => Promise<void>>;
  /** Removes what would keep the database from being dropped. */
  cleanUp?(pool: Pool): Promise<void>;
}
