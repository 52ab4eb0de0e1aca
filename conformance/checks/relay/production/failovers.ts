import { OwnServer } from '../../../harness/database/own-server';
import { TestDatabase } from '../../../harness/database/test-database';
import { resolvesWithin } from '../../../support/waiting';
import { seconds } from '../scenario/instant';
import type { RelayCheck, Scenario } from '../scenario/scenario';
import { HOLDS_NO_CONNECTION, proxiedWorker } from '../scripts/connections';
import { deliverDespiteErrors, deliverNew } from '../scripts/drain';
import { tour } from '../scripts/tour';

/** All silent links share one wait, which ends before the driver would be taken for hung. */
const SILENCE_SHARE = 0.9;

/** A worker with a delivery behind it, events ahead of it, and no connection that is about to close. */
async function busyWorker(scenario: Scenario) {
  const { worker, proxy } = await proxiedWorker(scenario, scenario.leased(20));
  await deliverNew(worker, 'before');
  const waiting = await worker.commitSeveral('waiting', 2);
  await worker.logLines();
  return { worker, proxy, waiting };
}

async function moveToOwnServer(scenario: Scenario): Promise<OwnServer> {
  const server = await OwnServer.start(scenario.context.run.services, scenario.scope);
  await scenario.use(await TestDatabase.create(server.url, scenario.scope));
  return server;
}

export const failoverChecks: RelayCheck[] = [
  {
    id: 'relay/silent-link',
    level: 'hardening',
    seconds: 6,
    rule: 'When its database connections go silent and never close, the relay gives them up and delivers, with no restart.',
    remedy:
      "Give statements a time limit on the client's side, such as socketTimeout in JDBC or query_timeout in pg, and discard a connection that has met it. In the driver, keep it well under requestTimeoutMs.",
    async run(scenario) {
      const { worker, proxy, waiting } = await busyWorker(scenario);
      const silence = scenario.scope.faults.arm('black-hole', 'the silence of every open connection', {
        leftOutSince: HOLDS_NO_CONNECTION,
      });
      silence.strike(proxy.silence());
      silence.confirm();
      const limitMs = SILENCE_SHARE * scenario.patienceMs;
      scenario.outlastsLease = true;
      const delivery = deliverDespiteErrors(worker, waiting, 'after its connections went silent');
      const inTime = await resolvesWithin(limitMs, delivery);
      if (inTime) {
        // A pool that closes would wait on the silent connections that it has not tried yet.
        proxy.terminate((session) => session?.link.silent ?? true);
        return;
      }
      await worker.abandon();
      await Promise.allSettled([delivery]);
      const expected = `the relay to give up its silent connections within ${seconds(limitMs)}`;
      scenario.giveUpOn(waiting, expected, 'it was still waiting on one');
    },
  },
  {
    id: 'relay/read-only-sessions',
    level: 'hardening',
    rule: 'When its sessions turn read-only and new ones are writable, as after a failover, the relay resumes with no restart.',
    remedy: 'Discard a connection that fails with SQLSTATE 25006. It still leads to the demoted server.',
    async run(scenario) {
      const { worker, proxy, waiting } = await busyWorker(scenario);
      const demotion = scenario.scope.faults.arm('read-only', 'the demotion of every open session', {
        leftOutSince: HOLDS_NO_CONNECTION,
      });
      for (const session of proxy.sessions)
        session.prelude = { sql: 'SET default_transaction_read_only = on', done: () => demotion.strike() };
      await deliverDespiteErrors(worker, waiting, 'after its sessions turned read-only');
    },
  },
  {
    id: 'relay/database-crash',
    level: 'hardening',
    seconds: 1.5,
    rule: 'An event that committed just before the database crashed is delivered after its recovery.',
    remedy:
      'Keep the outbox in logged tables, and leave synchronous_commit on for appends, and on any session that they share.',
    async run(scenario) {
      const server = await moveToOwnServer(scenario);
      const worker = await scenario.worker(scenario.leased());
      // Any path may leave a setting on a session that appends then use.
      await tour(worker);
      const events = scenario.events.several('E', 3);
      for (const event of events) await worker.append([event]);
      await server.crash();
      await deliverDespiteErrors(worker, events, 'after the database crashed');
    },
  },
  {
    id: 'relay/database-restore',
    level: 'hardening',
    seconds: 2.5,
    rule: 'After a dump is restored into a fresh server, its unsent events and new ones are delivered.',
    remedy: 'Select rows by their status. A fresh server counts transaction ids and log positions anew.',
    async run(scenario) {
      const server = await moveToOwnServer(scenario);
      const worker = await scenario.worker();
      await deliverNew(worker, 'before');
      const unsent = await worker.commit('unsent');
      await worker.stop();
      worker.databaseUrl = await server.restoreElsewhere(scenario.database);
      await scenario.use(new TestDatabase(worker.databaseUrl, scenario.scope));
      await worker.start();
      const later = [scenario.events.next('new'), scenario.events.next('follower', { on: unsent })];
      await worker.append(later);
      await deliverDespiteErrors(worker, [unsent, ...later], 'after the restore');
    },
  },
];
