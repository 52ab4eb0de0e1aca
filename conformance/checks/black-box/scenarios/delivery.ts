import { times } from '../../../support/times';
import { chosenEvents, type BlackBoxCheck } from './check';
import { startWithWriters } from './steps';

/** Ordinary data that templating, tidying and reviving code tends to alter. */
const EASILY_ALTERED = JSON.stringify({
  replacement: "$& $' $$ $1 %s %20 a+b",
  markup: '<b>&amp;</b>',
  spacing: '  two  spaces\tand\r\nlines\n',
  decomposed: 'e\u0301 \ufb01',
  lookalikes: ['2024-02-29T12:00:00.123456+02:00', '007', 'true', 'null', '[1]'],
  falsy: { zero: 0, no: false, text: '' },
  snake_case: 1,
  camelCase: 2,
  repeated: [2, 1, 2],
});

/** Past a 64 KiB column or buffer, with characters of several bytes across any boundary. */
const LONG_TEXT = JSON.stringify('注文 and 🧾 and more '.repeat(4_000));

export const deliversCommitted: BlackBoxCheck = {
  id: 'black-box/delivers-committed',
  level: 'required',
  rule: 'Every committed event arrives with its own payload, and a rolled-back one never does.',
  remedy: "Append in the caller's transaction, and send only what the database shows as committed.",
  async run(rig) {
    const { events, writers } = rig.parts;
    await startWithWriters(rig);
    const doomed = await writers.begin([events.create('doomed')]);
    await rig.watchFor('a send of an open transaction');
    await doomed.end('rollback');
    await writers.write([events.create('a')], 'rollback');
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
    const { events, writers, log, scope } = rig.parts;
    await startWithWriters(rig);
    await writers.prepare(2);
    let overtaken = 0;
    for (const end of ['commit', 'rollback'] as const) {
      const slow = await writers.begin([events.create(`slow-${end}`)]);
      const open = { evidence: () => slow.isOpen, leftOutSince: 'the append holds no transaction open' };
      scope.faults.arm('circumstance', 'a transaction that stays open', open).confirm();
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

/** What changes when it is parsed and written again, or stored in too small a place. */
export const AWKWARD_CONTENTS = [
  '{"integer":9007199254740993,"decimal":1234567890.123456789012345}',
  '{"none":null,"nested":{"none":null,"list":[null]}}',
  '{"list":[],"object":{}}',
  LONG_TEXT,
];

export const exactJson: BlackBoxCheck = {
  id: 'black-box/exact-json',
  level: 'hardening',
  rule: 'Long numbers keep their digits, nulls and empty values keep their keys, and a long text stays whole.',
  remedy: 'Carry the payload as text of any length. Parsing it can round numbers and drop nulls.',
  needs: [chosenEvents],
  async run(rig) {
    await startWithWriters(rig);
    for (const [index, content] of AWKWARD_CONTENTS.entries())
      await rig.commit(`awkward-${index}`, { content });
    return rig.conclude();
  },
};
