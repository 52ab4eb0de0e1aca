import { AWKWARD_CONTENTS, EASILY_ALTERED, LONG_TEXT } from '../../../harness/awkward-contents';
import { times } from '../../../support/times';
import { chosenEvents, type BlackBoxCheck } from './check';
import { startWithWriters } from './steps';

export const deliversCommitted: BlackBoxCheck = {
  id: 'black-box/delivers-committed',
  level: 'required',
  rule: 'Every committed event arrives with its own payload, and a rolled-back one never does.',
  remedy: "Append in the caller's transaction, and send only what the database shows as committed.",
  async run(rig) {
    const { events, settings, writers } = rig.parts;
    await startWithWriters(rig);
    const doomed = await writers.begin([events.create('doomed')]);
    await rig.watchFor('a send of an open transaction');
    await doomed.end('rollback');
    await writers.write([events.create('a')], 'rollback');
    // An append that remembers its events outside the transaction takes a retry for a repeat.
    if ('driver' in settings.append && !writers.goesAround) {
      const retried = events.create('retried');
      for (const end of ['rollback', 'commit'] as const) await writers.write([retried], end);
    }
    await writers.write(times(6, (index) => events.create(index < 3 ? 'a' : `b-${index}`)));
    await rig.commit('a', { content: EASILY_ALTERED });
    return rig.concludeAlive('ordinary work');
  },
};

export const lateCommit: BlackBoxCheck = {
  id: 'black-box/late-commit',
  level: 'required',
  rule: 'An event whose transaction commits after a later one still arrives, and one that rolls back stalls nothing.',
  remedy:
    'Do not move a cursor past ids or timestamps that open transactions may still fill. Mark rows, or read the log.',
  async run(rig) {
    const { database, events, writers, log, scope } = rig.parts;
    await startWithWriters(rig);
    await writers.prepare(2);
    let overtaken = 0;
    for (const end of ['commit', 'rollback'] as const) {
      const slow = await writers.begin([events.create(`slow-${end}`)]);
      const open = { evidence: () => slow.isOpen, leftOutSince: 'the append holds no transaction open' };
      scope.faults.arm('circumstance', 'a transaction that stays open', open).confirm();
      if (end === 'commit') await database.skipNumbers();
      const quick = events.create(`quick-${end}`);
      // A sound design may block this append, or hold its event back, until the open transaction ends.
      const patienceMs = Math.max(2 * rig.glanceMs, rig.recoveryMs / 4);
      const endSlow = async (): Promise<void> => {
        if (await rig.until(() => log.deliveriesOf(quick) > 0, patienceMs)) overtaken += 1;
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

export const burst: BlackBoxCheck = {
  id: 'black-box/burst',
  level: 'required',
  rule: 'Every event of a burst from many connections arrives.',
  remedy: 'Treat a notification as a hint to look, and read until nothing is left.',
  async run(rig) {
    await startWithWriters(rig);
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

export const exactJson: BlackBoxCheck = {
  id: 'black-box/exact-json',
  level: 'hardening',
  rule: 'Long numbers keep their digits, nulls and empty values keep their keys, and a long text stays whole.',
  remedy: 'Carry the payload as text of any length. Parsing it can round numbers and drop nulls.',
  needs: [chosenEvents],
  async run(rig) {
    await startWithWriters(rig);
    for (const [index, content] of [...AWKWARD_CONTENTS, LONG_TEXT].entries())
      await rig.commit(`awkward-${index}`, { content });
    return rig.conclude();
  },
};
