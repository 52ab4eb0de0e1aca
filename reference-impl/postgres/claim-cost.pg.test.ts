import { at, useOutboxDatabase } from '../../test-support/outbox-database';
import { claimQuery } from './claim-query';

const database = useOutboxDatabase();
const ROWS = 20_000;

const fill = (aggregateId, status) => `
  INSERT INTO outbox_event (event_id, event_type, aggregate_type, aggregate_id, correlation_id, idempotency_key,
                            occurred_at, payload, status, next_attempt_at)
  SELECT gen_random_uuid(), 't', 'order', ${aggregateId}, 'c', 'k', now() + n * interval '1 ms', '{}', '${status}',
         ${status === 'FAILED' ? `'2999-01-01'` : 'NULL'}
  FROM generate_series(1, ${ROWS}) n;`;

/** The most rows that any step of the claim's plan handled: a cost that no busy machine can blur. */
async function rowsVisited(turn) {
  const plan = { limit: 10, now: at(0), expiresAt: at(60), ordering: 'timestamp', cursor: '0', turn };
  const sql = claimQuery(plan).replace('WITH RECURSIVE', 'EXPLAIN (ANALYZE, FORMAT JSON) $&');
  const visited = (node) =>
    Math.max(
      (node['Actual Rows'] + (node['Rows Removed by Filter'] ?? 0)) * node['Actual Loops'],
      ...(node.Plans ?? []).map(visited),
    );
  return visited((await database.pool.query(sql)).at(-1).rows[0]['QUERY PLAN'][0].Plan);
}

describe.each([
  ['distinct aggregates', fill('n', 'PENDING')],
  ['one hot aggregate', fill(`'hot'`, 'PENDING')],
  ['rows in backoff', fill('n', 'FAILED')],
])('a claim does not visit a backlog of %s', (_, backlog) => {
  test.each([
    ['no statistics', backlog],
    ['fresh statistics', `${backlog} ANALYZE`],
    ['statistics of a drained table', `${fill('n', 'PUBLISHED')} ANALYZE; ${backlog}`],
  ])('with %s', async (_, setup) => {
    await database.pool.query(`ALTER TABLE outbox_event SET (autovacuum_enabled = off); ${setup}`);
    for (const turn of [0, 1, 2]) expect(await rowsVisited(turn)).toBeLessThan(200);
  });
});
