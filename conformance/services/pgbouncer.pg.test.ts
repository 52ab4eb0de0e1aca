import { needsPrograms } from '../../test-support/needs';
import { startTransactionPooler } from './pgbouncer';
import { withConnection } from './postgres';

needsPrograms('pgbouncer')('PgBouncer', () => {
  test('keeps a prepared statement, or is too old to fail a subject for it', async () => {
    const pooler = await startTransactionPooler(process.env.OUTBOX_POSTGRES_URL);
    try {
      expect(() => pooler.rethrow(new Error('its own fault'))).toThrow('its own fault');
      const outcome = withConnection(pooler.url, (client) => {
        const run = () => client.query({ name: 'one', text: 'SELECT 1' });
        return run().then(run).then(run);
      }).catch(pooler.rethrow);
      if (Number(pooler.version.split('.')[1]) >= 21) expect((await outcome).rowCount).toBe(1);
      else await expect(outcome).rejects.toThrow(`PgBouncer ${pooler.version} loses`);
    } finally {
      await pooler.stop();
    }
  });
});
