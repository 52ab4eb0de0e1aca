import { times, type Scenario } from './scenario';

export const deliversCommitted: Scenario = {
  id: 'black-box/delivers-committed',
  level: 'required',
  rule: 'Every committed event arrives with its own payload, and a rolled-back one never does.',
  remedy: "Append in the caller's transaction, and send only what the database shows as committed.",
  async run(rig) {
    const { events, writers } = rig.parts;
    await rig.start();
    const doomed = await writers.begin([events.create('doomed')]);
    await rig.watchFor();
    await doomed.end('rollback');
    await writers.write([events.create('a')], 'rollback');
    await writers.write(times(6, (index) => events.create(index < 3 ? 'a' : `b-${index}`)));
    await rig.commit('a');
    return rig.concludeAlive('ordinary work');
  },
};

export const lateCommit: Scenario = {
  id: 'black-box/late-commit',
  level: 'required',
  rule: 'An event whose transaction commits after a later one still arrives, and one that rolls back stalls nothing.',
  remedy:
    'Do not move a cursor past ids or timestamps that open transactions may still fill. Mark rows, or read the log.',
  async run(rig) {
    const { events, writers, recorder } = rig.parts;
    await rig.start();
    await writers.prepare(2);
    let overtaken = 0;
    for (const end of ['commit', 'rollback'] as const) {
      const slow = await writers.begin([events.create(`slow-${end}`)]);
      const quick = events.create(`quick-${end}`);
      // A sound design may block this append, or hold its event back, until the open transaction ends.
      const patienceMs = Math.max(2 * rig.glanceMs, rig.recoveryMs / 4);
      const endSlow = async (): Promise<void> => {
        if (await rig.until(() => recorder.deliveriesOf(quick) > 0, patienceMs)) overtaken += 1;
        await slow.end(end);
      };
      await Promise.all([writers.write([quick]), endSlow()]);
      await rig.commit(`slow-${end}`);
      await rig.drain();
    }
    return rig.concludeAlive('a late commit', `a later event passed ${overtaken} of 2 open transactions`);
  },
};

const BURST = { connections: 12, transactions: 25 };

export const burst: Scenario = {
  id: 'black-box/burst',
  level: 'required',
  rule: 'Every event of a burst from many connections arrives.',
  remedy: 'Treat a notification as a hint to look, and read until nothing is left.',
  async run(rig) {
    await rig.start();
    await rig.parts.writers.prepare(BURST.connections);
    await Promise.all(
      times(BURST.connections, async (connection) => {
        for (let index = 0; index < BURST.transactions; index++)
          await rig.commit(`burst-${connection}-${index}`);
      }),
    );
    return rig.concludeAlive('a burst');
  },
};

export const crashMidSend: Scenario = {
  id: 'black-box/crash-mid-send',
  level: 'required',
  rule: 'An event arrives although the relay was killed while sending it.',
  remedy: 'Mark an event, or confirm a log position, only after the send is acknowledged. Let claims expire.',
  async run(rig) {
    const relay = await rig.start();
    const hold = await rig.commitAndHold('a');
    await rig.watchFor(); // Time for a relay that does not wait for the answer to mark the event.
    await relay.kill();
    hold.release('reject');
    await rig.commit('while-down');
    relay.start();
    return rig.conclude();
  },
};

export const exactNumbers: Scenario = {
  id: 'black-box/exact-json',
  level: 'hardening',
  rule: 'Long numbers keep their digits, and nulls keep their keys.',
  remedy: 'Carry the payload as text, and never parse it into doubles.',
  async run(rig) {
    await rig.start();
    await rig.commit('a', { content: '{"integer":9007199254740993,"decimal":1234567890.123456789012345}' });
    await rig.commit('b', { content: '{"none":null,"nested":{"none":null,"list":[null]}}' });
    return rig.conclude();
  },
};
