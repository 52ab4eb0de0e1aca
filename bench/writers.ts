import type { Pool } from 'pg';
import { startLocalPostgres } from '../conformance/services/local-postgres';
import { connectPostgres } from '../conformance/services/postgres';
import { times } from '../conformance/support/times';
import { createPool, openOutbox } from '../reference-impl';
import type { Benchmark } from './benchmark';
import { eventOf } from './relay/course';
import { median } from './relay/median';
import { withDatabase } from './relay/with-postgres';

const WRITERS = 16;
const PAIRS = 21;
const ROUND_MS = 1000;

/** Commits a second, of one event each, beside a relay that runs. */
async function commitRate(pool: Pool, databaseUrl: string, wakeOnCommit: boolean): Promise<number> {
  const broker = { brokerId: 'none', send: () => Promise.resolve() };
  const outbox = await openOutbox({ databaseUrl, broker, settings: { wakeOnCommit } });
  await pool.query('TRUNCATE outbox_event');
  outbox.startPolling();
  let commits = 0;
  const began = performance.now();
  async function write(): Promise<void> {
    while (performance.now() - began < ROUND_MS) {
      const client = await pool.connect();
      await client.query('BEGIN');
      await outbox.append(client, [eventOf(commits++, Infinity)]);
      await client.query('COMMIT').finally(() => client.release());
    }
  }
  await Promise.all(times(WRITERS, write));
  const rate = (1000 * commits) / (performance.now() - began);
  await outbox.close();
  return rate;
}

async function pairsOfRates(url: string): Promise<{ on: number; off: number }[]> {
  const pool = createPool({ connectionString: url, max: WRITERS });
  try {
    const pairs = [];
    for (let pair = 0; pair < PAIRS; pair++) {
      const rates = { on: NaN, off: NaN };
      for (const wakes of pair % 2 ? [true, false] : [false, true])
        rates[wakes ? 'on' : 'off'] = await commitRate(pool, url, wakes);
      pairs.push(rates);
    }
    return pairs;
  } finally {
    await pool.end();
  }
}

export const writers: Benchmark = {
  id: 'writers',
  async run() {
    // With its stock settings, since a lock at commit costs little on a server that does not flush.
    const server = await startLocalPostgres(
      async (url) => (await connectPostgres(url)).end().then(() => 'stock'),
      [],
    );
    const pairs = await withDatabase(server.url, pairsOfRates).finally(() => server.stop());
    const rate = (side: 'on' | 'off'): number => Math.round(median(pairs.map((pair) => pair[side])));
    return [
      {
        name: `the throughput of ${WRITERS} writers that wake the relay, against the same with wakeOnCommit off`,
        figures: `${rate('on')} and ${rate('off')} commits/s; the median ratio of ${PAIRS} pairs`,
        ratio: median(pairs.map(({ on, off }) => on / off)),
        target: { atLeast: 0.95 },
      },
    ];
  },
};
