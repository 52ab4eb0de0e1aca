import type { WriteFaults } from '../../../faults/database-writes';
import { demand } from '../../../harness/check';
import { encodingOf } from '../../../harness/encoding-of';
import type { TestEvent } from '../rig/event-source';
import type { Rig } from '../rig/rig';
import { marks, type Scenario } from './scenario';

function awaitWrite(rig: Rig, faults: WriteFaults): Promise<void> {
  const hint = 'If the relay writes nothing to the database, set blackBox.relay.marksRows to false.';
  return rig.awaitFault('the relay made no write', async () => (await faults.fired()) > 0, hint);
}

/** Lets a send succeed, and from then on fails every write. */
async function failMarks(
  rig: Rig,
  beforeFault?: () => void,
): Promise<{ faults: WriteFaults; event: TestEvent }> {
  const faults = await rig.parts.database.writeFaults();
  await rig.start();
  const hold = await rig.commitAndHold('a');
  await rig.watchFor(100); // What the relay logs as it sends is not the error's doing.
  beforeFault?.();
  await faults.refuse({ moments: ['statement'], quoteRow: true });
  rig.parts.recorder.fault('database', 'refuses writes');
  hold.release();
  await awaitWrite(rig, faults);
  return { faults, event: hold.event };
}

export const pollError: Scenario = {
  id: 'black-box/poll-error',
  level: 'hardening',
  rule: 'After one failed poll, later events arrive with no restart.',
  remedy: 'Catch errors inside the poll loop, and schedule the next poll whatever the last one did.',
  async run(rig) {
    const { database, events, recorder, writers } = rig.parts;
    await rig.start();
    if ((await database.terminateLogReaders()) > 0) recorder.fault('database', 'ends the replication stream');
    else {
      // The commit lands just ahead of the lock, and wakes a relay that polls only when notified.
      const waking = await writers.begin([events.create('waking')]);
      const lock = await database.lockTables();
      await waking.end('commit');
      await rig.awaitFault('the relay made no query', async () => (await lock.cancelWaiting()) > 0);
      recorder.fault('database', 'cancels a query of the relay');
      await lock.release();
    }
    await rig.commit('after');
    return rig.concludeAlive('a failed poll');
  },
};

export const droppedConnections: Scenario = {
  id: 'black-box/dropped-connections',
  level: 'hardening',
  rule: 'The relay survives the loss of its database connections, idle or mid-send, and delivers.',
  remedy: 'Handle errors on idle and checked-out connections, and reconnect.',
  async run(rig) {
    const { database, recorder, writers } = rig.parts;
    await rig.start();
    await writers.disconnect();
    await rig.awaitFault(
      'the relay had no connection',
      async () => (await database.terminateConnections()) > 0,
    );
    recorder.fault('database', 'terminates idle connections');
    const hold = await rig.commitAndHold('a');
    await writers.disconnect();
    recorder.fault('database', `terminates ${await database.terminateConnections()} connections mid-send`);
    await rig.watchFor(200);
    hold.release();
    await rig.commit('b');
    return rig.concludeAlive('its database connections');
  },
};

export const failingMarks: Scenario = {
  id: 'black-box/failing-marks',
  level: 'hardening',
  rule: 'While marks fail for ten poll periods, duplicates stay bounded, and afterwards the outbox drains.',
  remedy: 'Wait at least one poll period after a pass that failed.',
  needs: [marks],
  async run(rig) {
    const { recorder, settings, terms } = rig.parts;
    const { pollIntervalMs } = settings.relay;
    let startedAt = 0;
    const { faults } = await failMarks(rig, () => (startedAt = performance.now()));
    await rig.watchFor(Math.max(10 * pollIntervalMs, 1_000));
    await faults.lift();
    recorder.fault('database', 'accepts writes again');
    terms.maxDeliveries = 5 + 2 * Math.ceil((performance.now() - startedAt) / pollIntervalMs);
    await rig.commit('a');
    return rig.conclude();
  },
};

export const payloadInLogs: Scenario = {
  id: 'black-box/payload-in-logs',
  level: 'hardening',
  rule: "A database error that quotes the row does not put the payload in the relay's log.",
  remedy: "Log a database error's code and message, and leave out its detail and parameters.",
  needs: [marks],
  async run(rig) {
    let output = '';
    const listen = (text: string): void => void (output = (output + text).slice(0, 8_000_000));
    const { faults, event } = await failMarks(rig, () =>
      rig.instances.forEach((relay) => (relay.onOutput = listen)),
    );
    await rig.until(() => output.includes(event.marker), 2 * rig.glanceMs);
    const encoding = encodingOf(event.marker, output);
    demand(
      !encoding,
      'no payload in the log',
      `the log holds the payload's marker, ${event.marker}, as ${String(encoding)}`,
    );
    await faults.lift();
    return rig.conclude(`${output.length} characters of log searched`);
  },
};

export const lostCommitReply: Scenario = {
  id: 'black-box/lost-commit-reply',
  level: 'hardening',
  rule: "Nothing is lost or stuck when one of the relay's writes commits and its reply is lost.",
  remedy: 'Treat a write whose reply is lost as perhaps done. Let claims expire.',
  needs: [marks],
  async run(rig) {
    const { database, recorder } = rig.parts;
    const faults = await database.writeFaults();
    const relay = await rig.start();
    const loseNextReply = async (provoke: () => void): Promise<void> => {
      await faults.stall({ moments: ['commit'] });
      provoke();
      await awaitWrite(rig, faults);
      const dropped = relay.proxies.database.dropReplies();
      await faults.lift();
      await rig.awaitFault(
        'no reply was dropped',
        async () => dropped.bytes > 0 && (await faults.waitingConnections()) === 0,
      );
      relay.proxies.database.cut();
      relay.proxies.database.restore();
      recorder.fault('database', 'commits a write, and the reply is lost');
      await rig.commit('a');
      await rig.drain();
    };
    // First whichever write a relay begins with, a claim perhaps, and then the one that follows a send.
    await relay.stop(rig.recoveryMs);
    await rig.commit('a');
    await loseNextReply(() => relay.start());
    const hold = await rig.commitAndHold('a');
    await loseNextReply(() => hold.release());
    return rig.conclude();
  },
};
