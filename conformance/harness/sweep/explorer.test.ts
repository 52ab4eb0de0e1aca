import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { scratchProject } from '../../../test-support/scratch-project';
import { readSchedule } from '../../config/read-schedule';
import { demand } from '../check';
import { Scope } from '../scope';
import { Explorer, plainly } from './explorer';

/** A track whose subject is a function. Its `query` tells whether the statement went through. */
function trackOf(root, subject) {
  return {
    scope: root.branch(),
    async travel(journey) {
      const interceptors = new Set();
      const proxy = { intercept: (one) => (interceptors.add(one), () => interceptors.delete(one)) };
      journey.names = ['the-event'];
      journey.follow({ role: 'relay' }, proxy);
      await journey.open();
      const query = async (sql, rows = 1) => {
        const bytes = Buffer.from(rows ? 'the-event' : '');
        const trip = { sql, bytes, transaction: {}, isCut: () => false };
        const [interceptor] = interceptors;
        const failed = (await interceptor.before(trip)) === 'error';
        await interceptor.after(trip, { bytes, rows, wrote: rows > 0, failed, injected: failed });
        return !failed;
      };
      if (journey.schedule.journey === 'idle') await query('SELECT FROM outbox', 0);
      else demand(await subject(query), 'the event to be kept', 'it is gone', 'lost');
    },
  };
}

async function explore(subject, run = {}) {
  const root = new Scope();
  const explorer = new Explorer(trackOf(root, subject), {
    check: 'relay/sweep',
    run: { seed: 1, outDirectory: scratchProject(), fails: () => true, ...run },
    lanes: 3,
    mostFaults: 3,
    weigh: (_row, { name }, worth) => (name === 'error' ? worth : undefined),
    lacks: () => false,
    another: async () => trackOf(root, subject),
  });
  await explorer.learnIdling();
  const survey = async () => {
    const points = await explorer.survey(undefined, plainly('first'));
    explorer.add(
      'first',
      plainly('first'),
      points.filter(({ isBusy }) => isBusy),
      true,
    );
  };
  const outcome = await explorer.explore(survey).catch((error) => error);
  return { outcome, root };
}

const [CLAIM, RENEW, MARK, RELEASE] = ['claimed', 'renewed', 'sent', 'free'].map(
  (column) => `UPDATE outbox SET ${column} = true`,
);

test('a statement that only a fault reveals is faulted too, with no flag', async () => {
  const { outcome, root } = await explore(async (query) => {
    await query(CLAIM);
    return (await query(MARK)) || query(RELEASE);
  });
  expect(outcome.findings).toMatchObject([{ harm: 'lost', expected: expect.stringContaining(RELEASE) }]);
  expect(root.story).toEqual([
    '1  writer  appends event A',
    `2  relay   ${MARK}  → an error`,
    `3  relay   ${RELEASE}  → an error`,
    'Without step 2 or step 3 at that point, every event arrives.',
  ]);
});

/** It bears any one failure, and not that of both its first and its last statement. */
async function failsAtTwo(query) {
  const [claimed, , marked] = [await query(CLAIM), await query(RENEW), await query(MARK)];
  return claimed || marked;
}

test('two faults at known statements are left to --explore', async () => {
  const { outcome, root } = await explore(failsAtTwo);
  expect(outcome.summary).toMatch(/^3 points; schedules played: 3,/);
  expect(root.story).toBeUndefined();
});

test('--explore finds them, and the saved schedule has no step that is not needed', async () => {
  const { root } = await explore(failsAtTwo, { exploreMs: 600_000 });
  const schedule = readSchedule(root.rerunWith[1]);
  expect(schedule.steps.map(({ at }) => at.key)).toEqual([`relay: ${CLAIM}`, `relay: ${MARK}`]);
  expect(readFileSync(root.rerunWith[1], 'utf8')).not.toContain('the-event');
  expect((await explore(failsAtTwo, { schedule })).outcome.findings).toMatchObject([{ harm: 'lost' }]);
});

test('the time of --explore begins when the single faults have been played', async () => {
  const slowToRecover = async (query) => {
    for (const sql of [CLAIM, RENEW, MARK]) if (!(await query(sql))) await sleep(300);
    return true;
  };
  const { root } = await explore(slowToRecover, { exploreMs: 200 });
  expect(root.sweep.depths[1].played).toBeGreaterThan(0);
});

test('a step that came before the cause by chance is cut away', async () => {
  // Only the recordings lack the release, so it seems to be the failed claim that reveals it.
  let journeys = 0;
  const { root } = await explore(async (query) => {
    await query(CLAIM);
    return ++journeys <= 2 || query(RELEASE);
  });
  expect(root.story).toEqual([
    '1  writer  appends event A',
    `2  relay   ${RELEASE}  → an error`,
    'Without step 2 at that point, every event arrives.',
  ]);
});

test('failures that are waived do not end the search, and the story is of the one that is not', async () => {
  const steps = Array.from({ length: 20 }, (_, n) => `UPDATE outbox SET ${'abcdefghijklmnopqrst'[n]} = true`);
  const subject = async (query) => {
    for (const sql of steps) if (!(await query(sql))) return false;
    return true;
  };
  const fails = (_id, findings) => findings.some(({ expected }) => expected.includes(steps[19]));
  expect((await explore(subject)).outcome.findings.length).toBeLessThan(10);
  const { outcome, root } = await explore(subject, { fails });
  expect([outcome.findings.length, root.story[1]]).toEqual([20, `2  relay   ${steps[19]}  → an error`]);
});

test('a subject that polls a hundred times as often costs no more schedules', async () => {
  const polling = (polls) => async (query) => {
    for (const sql of [CLAIM, MARK]) {
      for (let count = 0; count < polls; count++) await query('SELECT FROM outbox', 0);
      await query(sql);
    }
    return true;
  };
  const [seldom, often] = [
    await explore(polling(4), { exploreMs: 600_000 }),
    await explore(polling(400), { exploreMs: 600_000 }),
  ];
  expect(often.root.sweep.depths).toEqual(seldom.root.sweep.depths);
  expect(often.root.sweep.depths.length).toBeGreaterThan(1);
});
