import { Mismatch } from '../../../harness/check';
import type { OwnServer } from '../../../harness/database/own-server';
import { impose } from '../../../harness/wire-faults';
import type { RelayInstance } from '../rig/relay-instance';
import type { Rig } from '../rig/rig';
import { awaitDelivery, DidNotStart, NeverDelivers } from '../rig/warm-up';
import { demandReadableWire, marks, type BlackBoxCheck } from './check';

const NO_CONNECTION = 'the relay holds no database connection';

export const readOnlySessions: BlackBoxCheck = {
  id: 'black-box/read-only-sessions',
  level: 'hardening',
  rule: 'When its sessions turn read-only and new ones can write, as after a failover, the relay resumes with no restart.',
  remedy: 'Discard a connection on SQLSTATE 25006, and open a new one. Do not hand it back to the pool.',
  needs: [marks],
  async run(rig) {
    const { log, scope } = rig.parts;
    const { database } = (await rig.start()).proxies;
    demandReadableWire(rig);
    const fault = scope.faults.arm('read-only', 'the demotion of every session', {
      ...(database.sessions.length === 0 && { leftOutSince: NO_CONNECTION }),
      hint: 'The relay closed each before it used it again.',
    });
    const demoted = new Set<unknown>();
    const demote = (): void => {
      for (const session of database.sessions.filter((one) => !demoted.has(one))) {
        demoted.add(session);
        session.prelude = { sql: 'SET default_transaction_read_only = on', done: () => fault.strike() };
      }
    };
    demote();
    const ending = log.lasting('database', `turns ${demoted.size} sessions read-only`);
    await rig.commit('a');
    // A pool may prefer a connection that it was just opening, and never go back to the others.
    await rig.until(() => fault.struck || (demote(), false), 2 * rig.glanceMs);
    await rig.drain();
    await rig.watchFor('marks that keep failing', 2 * rig.glanceMs);
    ending('has a writable server for new sessions', 2 * demoted.size);
    await rig.commit('a');
    return rig.concludeAlive('a failover');
  },
};

export const silentLink: BlackBoxCheck = {
  id: 'black-box/silent-link',
  level: 'hardening',
  seconds: 9,
  rule: 'When its database connections go silent and are never closed, the relay resumes with no restart.',
  remedy:
    'Give every statement a time-out in the client, well below recoveryMs, and discard the connection after one.',
  async run(rig) {
    const { log, scope } = rig.parts;
    const { database } = (await rig.start()).proxies;
    const fault = scope.faults.arm('black-hole', 'the silence of every connection', {
      leftOutSince: NO_CONNECTION,
    });
    await rig.until(() => (fault.strike(database.silence()), fault.struck), rig.glanceMs);
    const ending = log.lasting('database', `leaves ${fault.strikes} connections silent`);
    await rig.commit('a');
    // Each connection of a pool may have to time out in turn.
    let open = Infinity;
    while (log.outstanding.size > 0 && database.silentConnections < open) {
      open = database.silentConnections;
      await rig.until(() => log.outstanding.size === 0 || database.silentConnections < open);
    }
    await rig.judge();
    await rig.commit('a');
    await rig.drain();
    ending('has answered on new connections', 2 * fault.strikes);
    return rig.concludeAlive('a silent link');
  },
};

function serverOf({ parts: { server } }: Rig): OwnServer {
  if (!server) throw new Error('The check did not ask for a server of its own.');
  return server;
}

export const databaseCrash: BlackBoxCheck = {
  id: 'black-box/database-crash',
  level: 'hardening',
  ownServer: true,
  rule: 'Events that committed just before the database crashed still arrive, and so do new ones.',
  remedy: 'Keep the outbox in a logged table, leave synchronous_commit on, and reconnect.',
  async run(rig) {
    const { log, scope, writers } = rig.parts;
    const relay = await rig.start();
    const { database } = relay.proxies;
    await rig.commit('a');
    await rig.drain();
    const commit = async (): Promise<void> => {
      for (const aggregate of ['a', 'b', 'a']) await rig.commit(aggregate);
    };
    // Cut off, so that the events are still unsent at the crash, and no write of the relay's flushes them.
    if (!rig.appendsThroughRelay) impose(scope, database, 'cut', 'the cut of the database');
    const ending = log.lasting('database', 'is cut off from the relay');
    await (rig.appendsThroughRelay ? rig.stopWithUnsent(relay, commit) : commit());
    await writers.disconnect();
    await serverOf(rig).crash();
    relay.heal();
    ending('has crashed and recovered', 2);
    await rig.commit('a');
    return rig.conclude();
  },
};

/** A new slot sees nothing from before it was made, so the events that are owed must wait for it. */
async function awaitResumption(rig: Rig, relay: RelayInstance): Promise<void> {
  await awaitDelivery(rig, relay).catch((error: unknown) => {
    if (!(error instanceof NeverDelivers || error instanceof DidNotStart)) throw error;
    const observed = error instanceof NeverDelivers ? error.findings[0]?.observed : undefined;
    throw new Mismatch({
      harm: 'lost',
      expected: 'the relay to deliver new events from the restored database',
      observed: observed ?? error.message,
      fix: 'A stored log position means nothing on another server. Notice the change, or have the runbook reset it.',
    });
  });
}

export const databaseRestore: BlackBoxCheck = {
  id: 'black-box/database-restore',
  level: 'hardening',
  seconds: 12,
  ownServer: true,
  rule: 'After the database is dumped and restored into a fresh server, unsent events arrive, and so do new ones.',
  remedy:
    'Keep no transaction id or log position as a cursor in a table: another server counts anew. Mark rows.',
  async run(rig) {
    const { database, log, routes, writers } = rig.parts;
    const relay = await rig.start();
    await rig.commit('a');
    await rig.conclude();
    // No dump holds the log, so one who reads it drains first.
    const readsLog = (await database.number('SELECT count(*) FROM pg_replication_slots')) > 0;
    await rig.stopWithUnsent(relay, async () => {
      for (const aggregate of readsLog ? [] : ['a', 'b']) await rig.commit(aggregate);
    });
    await writers.disconnect();
    routes.writers = routes.relays = await serverOf(rig).restoreElsewhere(database);
    relay.proxies.database.redirect(routes.relays);
    log.fault('database', 'is restored into a fresh server');
    relay.start();
    if (readsLog) await awaitResumption(rig, relay);
    for (const aggregate of ['a', 'c']) await rig.commit(aggregate);
    return rig.conclude();
  },
};
