import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createPool, createPostgresStore, migrate, type OutboxStore } from '../reference-impl';
import type { Benchmark, Measurement } from './benchmark';
import { median } from './relay/median';
import { timedClaim } from './relay/timed-claim';
import { withDatabase, withPostgres } from './relay/with-postgres';

const CLAIMS = 61;

/** SQL for the aggregate id of the n-th row. */
const SHAPES = { 'distinct aggregates': `'order-' || n`, 'one hot aggregate': `'hot'` };

interface Backlog {
  readonly url: string;
  readonly store: OutboxStore;
}

function withBacklog<T>(
  serverUrl: string,
  aggregateId: string,
  rows: number,
  use: (backlog: Backlog) => Promise<T>,
): Promise<T> {
  return withDatabase(serverUrl, async (url) => {
    const pool = createPool({ connectionString: url, query_timeout: 600_000 });
    try {
      await migrate(pool);
      await pool.query(`
        INSERT INTO outbox_event (event_id, event_type, aggregate_type, aggregate_id, correlation_id,
                                  idempotency_key, occurred_at, payload)
        SELECT gen_random_uuid(), 'OrderChanged', 'order', ${aggregateId}, n, n,
               now() - interval '1 day' + n * interval '1 ms', '{}'
        FROM generate_series(1, ${rows}) n`);
      await pool.query('VACUUM ANALYZE outbox_event');
      return await use({ url, store: createPostgresStore(pool) });
    } finally {
      await pool.end();
    }
  });
}

async function peakMebibytes({ url }: Backlog): Promise<number> {
  const script = join(__dirname, 'relay', 'claim-memory.js');
  const env = { ...process.env, CLAIM_DATABASE_URL: url };
  return Number((await promisify(execFile)(process.execPath, [script], { env })).stdout) / 2 ** 20;
}

async function compare(shape: string, small: Backlog, large: Backlog): Promise<Measurement[]> {
  const smallTimes = [];
  const largeTimes = [];
  // In turns, so that a busy moment on the machine falls on both alike.
  for (let claim = 0; claim < CLAIMS; claim++) {
    smallTimes.push(await timedClaim(small.store));
    largeTimes.push(await timedClaim(large.store));
  }
  const growth = (name: string, unit: string, from: number, to: number, atMost: number): Measurement => ({
    name: `${name}, ${shape}`,
    figures: `${to.toFixed(1)} ${unit} at 1,000,000 rows, ${from.toFixed(1)} ${unit} at 100,000`,
    ratio: to / from,
    target: { atMost },
  });
  return [
    growth('median claim', 'ms', median(smallTimes), median(largeTimes), 3),
    growth("the relay's peak memory", 'MiB', await peakMebibytes(small), await peakMebibytes(large), 1.2),
  ];
}

export const claim: Benchmark = {
  id: 'claim',
  run: () =>
    withPostgres(async (serverUrl) => {
      const measurements = [];
      for (const [shape, aggregateId] of Object.entries(SHAPES)) {
        const own = await withBacklog(serverUrl, aggregateId, 100_000, (small) =>
          withBacklog(serverUrl, aggregateId, 1_000_000, (large) => compare(shape, small, large)),
        );
        measurements.push(...own);
      }
      return measurements;
    }),
};
