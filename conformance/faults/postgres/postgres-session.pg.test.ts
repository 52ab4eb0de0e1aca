import { serialize } from 'pg-protocol';
import { eventually, useOutboxDatabase } from '../../../test-support/outbox-database';
import { connectPostgres } from '../../services/postgres';

const database = useOutboxDatabase({ migrated: false });

const { bind, execute, flush, query, sync } = serialize;
const parse = (text) => serialize.parse({ text });
const INSERT = 'INSERT INTO written DEFAULT VALUES';
const RUN = [bind(), execute(), sync()];
const DEMOTE = 'demote';

// The first request that holds FAIL fails. The replies are given as their SQLSTATEs and command tags.
test.each([
  [
    'JDBC sends a statement behind a failed BEGIN',
    [query(`BEGIN; SET application_name = FAIL`), query(INSERT)],
    '57014 25P02',
  ],
  [
    'a tracer puts a comment ahead of the COMMIT',
    [query('BEGIN'), query(INSERT), query('/* trace */ COMMIT; SELECT 1 AS FAIL'), query('SELECT')],
    '57014 SELECT',
  ],
  ['postgres.js flushes its Parse', [DEMOTE, parse(INSERT), flush(), ...RUN], '25006'],
  ['lib/pq syncs its Parse', [parse(INSERT), sync(), DEMOTE, ...RUN], '25006'],
  [
    'a portal is open',
    [parse('SELECT'), bind(), flush(), DEMOTE, execute(), sync(), query(INSERT)],
    'SELECT 25006',
  ],
  ['a statement is run again', [parse('SELECT 1 AS FAIL'), sync(), ...RUN, ...RUN], '57014 SELECT'],
  ['a Parse fails', [parse(INSERT), sync(), parse('SELECT 1 AS FAIL'), ...RUN, ...RUN], '57014 26000'],
])('a fault is as a real one where %s', async (_, steps, expected) => {
  await database.pool.query('CREATE TABLE written ()');
  const proxy = await database.control.proxy();
  const lift = proxy.intercept({
    before: ({ sql }) => (sql.includes('FAIL') ? (lift(), 'error') : undefined),
  });
  const { stream } = (await connectPostgres(proxy.url)).connection;
  let replies = '';
  stream.removeAllListeners('data').on('data', (bytes) => (replies += bytes.toString('latin1')));
  const told = () => [...replies.matchAll(/\0C(\w{5})\0|(SELECT) /g)].map(([, code, tag]) => code ?? tag);

  const at = steps.indexOf(DEMOTE);
  stream.write(Buffer.concat(steps.slice(0, Math.max(at, 0))));
  if (at > 0)
    await eventually('the first replies', () =>
      ['2\0\0\0\x04', '\x05I'].some((end) => replies.endsWith(end)),
    );
  if (at >= 0) proxy.sessions[0].prelude = { sql: 'SET default_transaction_read_only = on', done() {} };
  for (const step of steps.slice(at + 1)) {
    const before = replies.length;
    stream.write(step);
    if (step.equals(sync())) await eventually('a reply', () => replies.slice(before).endsWith('\x05I'));
  }

  await eventually('every reply', () => told().length >= expected.split(' ').length);
  expect([told().join(' '), (await database.pool.query('TABLE written')).rowCount]).toEqual([expected, 0]);
});
