import { randomUUID } from 'node:crypto';
import { runConformance } from '../conformance';
import { waitUntil } from '../conformance/support/waiting';
import { CONCURRENCY } from '../fixtures/relays/reference/concurrent-driver';
import { appendEvents, createPool, migrate, openOutbox, type OutboxEvent } from '../reference-impl';
import type { Benchmark } from './benchmark';
import type { Contender } from './relay/contender';
import { median } from './relay/median';
import { withDatabase, withPostgres } from './relay/with-postgres';

const EVENTS = 5000;
const AGGREGATES = 500;
const ROUNDS = 3;
const TIMEOUT_MS = 180_000;

const reference: Contender = {
  name: 'reference',
  unfinishedQuery: `SELECT count(*) FROM outbox_event WHERE status <> 'PUBLISHED'`,
  async load(pool, _url, events) {
    await migrate(pool);
    const client = await pool.connect();
    try {
      await client.query('BEGIN');
      await appendEvents(client, events);
      await client.query('COMMIT');
    } finally {
      client.release();
    }
  },
  async start(databaseUrl, sink) {
    const outbox = await openOutbox({
      databaseUrl,
      selectedBroker: 'sink',
      broker: { brokerId: 'sink', send: ({ headers }) => sink(headers.event_id ?? '') },
      settings: { concurrency: CONCURRENCY },
    });
    outbox.startPolling();
    return () => outbox.close();
  },
};

function workload(): OutboxEvent[] {
  const start = Date.now() - EVENTS;
  return Array.from({ length: EVENTS }, (_, index) => ({
    eventId: randomUUID(),
    eventType: 'OrderChanged',
    aggregateType: 'order',
    aggregateId: `order-${index % AGGREGATES}`,
    correlationId: randomUUID(),
    idempotencyKey: randomUUID(),
    occurredAt: new Date(start + index).toISOString(),
    payload: JSON.stringify({ index, note: 'x'.repeat(200) }),
  }));
}

/** Events a second, from start-up until the sink has them all and every row is marked. */
async function drainRate(contender: Contender, url: string): Promise<number> {
  const pool = createPool({ connectionString: url });
  const events = workload();
  const missing = new Set(events.map((event) => event.eventId));
  let stop;
  try {
    await contender.load(pool, url, events);
    await pool.query('ANALYZE');
    const began = performance.now();
    stop = await contender.start(url, (eventId) => {
      missing.delete(eventId);
      return Promise.resolve();
    });
    const unfinished = async () =>
      (await pool.query<{ count: string }>(contender.unfinishedQuery)).rows[0]?.count;
    const drained = async () => missing.size === 0 && (await unfinished()) === '0';
    await waitUntil(`${contender.name} to drain`, drained, { timeoutMs: TIMEOUT_MS, intervalMs: 5 });
    return EVENTS / ((performance.now() - began) / 1000);
  } finally {
    await stop?.();
    await contender.cleanUp?.(pool);
    await pool.end();
  }
}

/** The speed counts only in a configuration that keeps every rule. */
async function demandStrictPass(serverUrl: string): Promise<void> {
  const relay = { module: require.resolve('../fixtures/relays/reference/concurrent-driver') };
  const report = await runConformance(
    { relay, services: { postgres: { url: serverUrl } } },
    { directory: __dirname, profile: 'strict' },
  );
  if (report.exitCode === 0) return;
  const open = report.checks.filter(({ status }) => status !== 'passed').map(({ id }) => id);
  const causes = [...report.problems, ...open].join(', ');
  throw new Error(`the measured configuration does not pass --profile strict: ${causes}`);
}

export const drain: Benchmark = {
  id: 'drain',
  run: () =>
    withPostgres(async (serverUrl) => {
      await demandStrictPass(serverUrl);
      const { PEER_MODES } = await import('./relay/peer-contenders');
      const rates = new Map([reference, ...PEER_MODES].map((contender) => [contender, new Array<number>()]));
      // In turns, so that a busy moment on the machine falls on all alike.
      for (let round = 0; round < ROUNDS; round++) {
        for (const [contender, own] of rates) {
          own.push(await withDatabase(serverUrl, (url) => drainRate(contender, url)));
        }
      }
      const rate = (contender: Contender): number => median(rates.get(contender) ?? []);
      const figure = (contender: Contender): string => `${contender.name}: ${Math.round(rate(contender))}`;
      return [
        {
          name: `${EVENTS} events over ${AGGREGATES} aggregates, against pg-transactional-outbox's fastest mode`,
          figures: `events/s, median of ${ROUNDS}; ${[...rates.keys()].map(figure).join('; ')}`,
          ratio: rate(reference) / Math.max(...PEER_MODES.map(rate)),
          target: { atLeast: 2.5 },
        },
      ];
    }),
};
