import type { Pool, PoolClient } from 'pg';
import type { OutboxEvent } from '../../reference-impl';

/** An empty database and an empty topic. */
export interface Stage {
  readonly pool: Pool;
  readonly url: string;
  /** A name for a replication slot, which no other stage on the server has. */
  readonly slot: string;
  /** As `host:port`. */
  readonly kafka: string;
  readonly topic: string;
}

export interface Contender {
  readonly name: string;
  /** Creates the schema and starts relaying. Returns how to stop. */
  start(stage: Stage): Promise<() => Promise<void>>;
  append(transaction: PoolClient, events: readonly OutboxEvent[]): Promise<void>;
}
