import { useOutboxDatabase } from '../../test-support/outbox-database';
import { createPool } from './pool';

const database = useOutboxDatabase();
const WRITE = 'DELETE FROM outbox_event';

test.each([
  ['go silent', (proxy) => proxy.silence(), /timeout/],
  [
    'turn read-only',
    (proxy) => {
      for (const session of proxy.sessions)
        session.prelude = { sql: 'SET default_transaction_read_only = on', done: () => undefined };
    },
    /read-only/,
  ],
])('when all its connections %s, one statement fails and the next works', async (_, failOver, error) => {
  const proxy = await database.control.proxy();
  const pool = createPool({ connectionString: proxy.url, query_timeout: 2_000 });
  try {
    await Promise.all([1, 2, 3].map(() => pool.query(WRITE)));
    expect(pool.idleCount).toBe(3);
    failOver(proxy);
    await expect(pool.query(WRITE)).rejects.toThrow(error);
    await expect(pool.query(WRITE)).resolves.toMatchObject({ command: 'DELETE' });
  } finally {
    await pool.end();
  }
});
