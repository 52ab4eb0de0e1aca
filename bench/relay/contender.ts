import type { Pool, PoolClient } from 'pg';
import type { OutboxEvent } from '../../reference-impl';

/** An empty database and an empty topic. */
export interface Setting {
  readonly pool: Pool;
  readonly url: string;
  /** A name for a replication slot, which no other contender on the server has. */
  readonly slot: string;
  /** As `host:port`. */
  readonly kafka: string;
  readonly topic: string;
}

export interface Contender {
  readonly name: string;
  /** Creates the schema and starts relaying. Returns how to stop. */
  start(setting: Setting): Promise<() => Promise<void>>;
  append(transaction: PoolClient, events: readonly OutboxEvent[]): Promise<void>;
}
