import { demand } from '../../../harness/check';
import { TestDatabase } from '../../../harness/database/test-database';
import { startTransactionPooler } from '../../../services/pgbouncer';
import { postgres } from '../../../services/postgres';
import { pooler, type BlackBoxCheck } from './check';
import { race } from './instances';

export const transactionPooler: BlackBoxCheck = {
  id: 'black-box/transaction-pooler',
  level: 'hardening',
  seconds: 10,
  rule: 'Behind PgBouncer in transaction mode, events arrive in the promised order, and one instance sends each.',
  remedy: 'Keep nothing in a session: no session advisory lock, LISTEN, SET or SQL PREPARE.',
  needs: [pooler],
  async run(rig) {
    const { database, routes, scope, settings } = rig.parts;
    const bouncer = await startTransactionPooler(database.url);
    scope.defer(() => bouncer.stop());
    routes.relays = routes.writers = bouncer.url;
    try {
      await rig.start();
      const head = await rig.commitAndHold('a');
      await rig.commit('a');
      head.release('reject');
      for (let index = 0; index < 20; index++) await rig.commit(`order-${index % 4}`);
      await rig.drain();
      if (settings.promises.instances !== 'one') await race(rig);
      return await rig.concludeAlive('a pooler');
    } catch (failure) {
      return bouncer.rethrow(failure);
    }
  },
};

const UNRELATED_BYTES = 8 * 1024 * 1024;

export const idleSlot: BlackBoxCheck = {
  id: 'black-box/idle-slot',
  level: 'hardening',
  rule: 'While the outbox is quiet and other databases write, its replication slot does not retain their log.',
  remedy:
    "Confirm the position of the server's keep-alive messages when nothing is pending, or write a heartbeat.",
  async run(rig) {
    const { database, run, scope } = rig.parts;
    await rig.start();
    const ownSlots = 'FROM pg_replication_slots WHERE database = current_database()';
    const slots = await database.number(`SELECT count(*) ${ownSlots}`);
    const leftOutSince = 'the relay has no replication slot';
    scope.faults.arm('circumstance', 'writes past a slot', { evidence: () => slots, leftOutSince }).confirm();

    // In another database, so that no publication of the relay's can take them for events.
    const other = await TestDatabase.create((await run.services.get(postgres)).url, scope);
    await other.query(
      `CREATE TABLE unrelated AS SELECT repeat('x', 1024) FROM generate_series(1, ${UNRELATED_BYTES / 1024})`,
    );
    const { rows } = await other.query('SELECT pg_current_wal_flush_lsn() AS position');
    let retained = 0;
    const advanced = await rig.until(async () => {
      const sql = `SELECT max(pg_wal_lsn_diff($1, confirmed_flush_lsn)) ${ownSlots}`;
      return (retained = await database.number(sql, [rows[0]?.position])) < UNRELATED_BYTES / 2;
    });
    const megabytes = (retained / 2 ** 20).toFixed(1);
    demand(
      advanced,
      'the slot to move past unrelated writes',
      `it still retained ${megabytes} MB after ${rig.recoveryMs} ms`,
      'wasteful',
    );
    await rig.commit('a');
    return rig.conclude();
  },
};
