import { demand } from '../../../harness/check';
import { encodingOf } from '../../../harness/encoding-of';
import { READS_A_TABLE } from '../../../harness/sweep/statements';
import type { Rig } from '../rig/rig';
import { demandReadableWire, marks, type BlackBoxCheck } from './check';
import { terminateSessions } from './steps';
import { demandPacing } from '../rig/pacing';

/** Lets a send succeed, and from then on fails every write. `lift` says how many repeats that accounts for, and `output` what was logged since. */
async function failMarks(rig: Rig) {
  const { database, log, settings } = rig.parts;
  // The triggers need a lock on each table, and so come before the relay, unless the application has yet to make those.
  if (!settings.application) await database.writeFaults();
  const relay = await rig.start();
  const faults = await database.writeFaults();
  let leftOutSince: string | undefined;
  relay.proxies.database.intercept({
    after(_, { wrote }): undefined {
      if (wrote) leftOutSince = 'the relay writes nothing once a send is acknowledged';
    },
  });
  const hold = await rig.commitAndHold('a');
  await rig.watchFor('what the relay logs as it sends', 100);
  const before = relay.said.length;
  const startedAt = performance.now();
  const ending = log.lasting('database', 'refuses writes');
  const fault = await faults.refuse(
    { moments: ['statement'], quoteRow: true },
    'the refusal of a write by the relay',
    {
      hint: 'If the relay writes nothing to the database, set blackBox.relay.marksRows to false.',
      lane: 'database',
      leftOutSince,
    },
  );
  hold.release();
  await rig.awaitFault(fault, () => faults.fired());
  const lift = async (): Promise<number> => {
    await faults.lift();
    const repeats = 4 + 2 * Math.ceil((performance.now() - startedAt) / settings.relay.pollIntervalMs);
    ending('accepts writes again', repeats);
    return repeats;
  };
  return { event: hold.event, lift, output: () => relay.said.slice(before) };
}

export const pollError: BlackBoxCheck = {
  id: 'black-box/poll-error',
  level: 'hardening',
  rule: 'After one failed poll, later events arrive with no restart.',
  remedy: 'Catch errors inside the poll loop, and schedule the next poll whatever the last one did.',
  async run(rig) {
    const { scope } = rig.parts;
    const { database } = (await rig.start()).proxies;
    demandReadableWire(rig);
    const streams = database.terminate((session) => session?.replicates ?? false);
    if (streams > 0) {
      scope.faults.arm('terminate', 'the end of the replication stream').strike(streams);
    } else {
      const fault = scope.faults.arm('fail-query', 'the failure of a poll');
      const stop = database.intercept({
        before: ({ sql }) => (!fault.struck && READS_A_TABLE.test(sql) ? 'error' : undefined),
        after(_trip, { injected }) {
          fault.strike(Number(injected));
          return undefined;
        },
      });
      // This wakes a relay that polls only when notified.
      await rig.commit('waking');
      await rig.awaitFault(fault);
      stop();
    }
    await rig.commit('after');
    return rig.concludeAlive('a failed poll');
  },
};

export const droppedConnections: BlackBoxCheck = {
  id: 'black-box/dropped-connections',
  level: 'hardening',
  rule: 'The relay survives the loss of its database connections, idle or mid-send, and delivers.',
  remedy: 'Handle errors on idle and checked-out connections, and reconnect.',
  async run(rig) {
    const relay = await rig.start();
    await terminateSessions(rig, relay, 'idle');
    const hold = await rig.commitAndHold('a');
    await terminateSessions(rig, relay, 'mid-send');
    await rig.watchFor('an exit', 200);
    hold.release();
    await rig.commit('b');
    return rig.concludeAlive('its database connections');
  },
};

export const failingMarks: BlackBoxCheck = {
  id: 'black-box/failing-marks',
  level: 'hardening',
  rule: 'While marks fail for ten poll periods, duplicates stay bounded, and afterwards the outbox drains.',
  remedy: 'Wait at least one poll period after a pass that failed.',
  needs: [marks],
  async run(rig) {
    const { log, settings } = rig.parts;
    const { lift, event } = await failMarks(rig);
    await demandPacing(rig, event, Math.max(10 * settings.relay.pollIntervalMs, 1_000));
    log.terms.maxDeliveries = 1 + (await lift());
    await rig.commit('a');
    return rig.conclude();
  },
};

export const payloadInLogs: BlackBoxCheck = {
  id: 'black-box/payload-in-logs',
  level: 'hardening',
  rule: "A database error that quotes the row does not put the payload in the relay's log.",
  remedy: "Log a database error's code and message, and leave out its detail and parameters.",
  needs: [marks],
  async run(rig) {
    const { lift, event, output } = await failMarks(rig);
    await rig.watchFor('the payload in the log', 2 * rig.glanceMs, () => output().includes(event.marker));
    const encoding = encodingOf(event.marker, output());
    demand(
      !encoding,
      'no payload in the log',
      `the log holds the payload's marker, ${event.marker}, as ${String(encoding)}`,
      'leaked',
    );
    await lift();
    return rig.conclude(`${output().length} characters of log searched`);
  },
};
