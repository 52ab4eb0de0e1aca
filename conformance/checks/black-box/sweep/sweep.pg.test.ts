import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import {
  buryingRelay,
  flagRelay,
  plainRelay,
  restartingRelay,
} from '../../../../fixtures/free-running/plain/config';
import { runBlackBox } from '../../../../test-support/run-black-box';
import { objections } from '../../../../test-support/run-project';
import { scratchProject } from '../../../../test-support/scratch-project';

const soon = { recoveryMs: 4000 };
const SEND = { key: 'relay sends' };

function fileWith(schedule) {
  const header = {
    format: 'outbox-conformance/schedule',
    formatVersion: 1,
    check: 'black-box/sweep',
    journey: 'first',
  };
  const text = JSON.stringify({ ...header, ...schedule }, null, 2).replaceAll('\n', '\r\n');
  return path.join(scratchProject({ 'kept.json': `\ufeff${text}` }), 'kept.json');
}
const play = (config, schedule, options) => runBlackBox(config, [], { schedule, ...options });

test.concurrent(
  'a race is told in its own SQL and saved, fails again from the file, and passes once mended',
  async () => {
    const outDirectory = scratchProject({});
    const racing = flagRelay('lowers-its-flag-late', soon);
    const { checks, causes } = await runBlackBox(racing, ['sweep'], { point: 'tail/1/commit', outDirectory });
    expect(checks[0].story).toEqual([
      '1  writer  appends event A',
      '2  relay   SELECT FROM outbox WHERE NOT sent  → no rows',
      '3  writer  commits event B',
      '4  relay   UPDATE flag SET raised = false  → 1 row',
    ]);
    const file = path.join(outDirectory, 'schedules', 'lost-1.json');
    expect(causes).toMatchObject([{ harm: 'lost', evidence: { story: checks[0].story } }]);
    expect(path.resolve(/run --schedule '(.+?)'/.exec(checks[0].rerun)[1])).toBe(file);

    const [again, mended] = await Promise.all(
      [racing, flagRelay('lowers-its-flag-first')].map((config) => play(config, file, { outDirectory })),
    );
    expect(again.checks).toMatchObject([
      { status: 'failed', findings: checks[0].findings.map(({ key }) => ({ key })) },
    ]);
    expect(mended).toMatchObject({ exitCode: 0, checks: [{ id: 'black-box/sweep', status: 'passed' }] });
    expect(readdirSync(path.dirname(file))).toEqual(['lost-1.json']);
  },
);

test.concurrent('a step whose statement a mend has removed is tried at those in its place', async () => {
  const gone = { key: 'relay: DELETE FROM outbox WHERE attempts > ?', landmark: true };
  const file = fileWith({
    steps: [
      { do: 'kill', at: SEND },
      { do: 'kill', at: gone },
    ],
  });
  const [mended, broken] = await Promise.all(
    ['frees-its-claims-at-start', 'parks-its-claims-at-start'].map((name) =>
      play(restartingRelay(name, soon), file),
    ),
  );
  expect(mended.checks).toMatchObject([{ status: 'passed', summary: expect.stringMatching(/in \d ways/) }]);
  expect(broken).toMatchObject({ exitCode: 1, causes: [{ harm: 'lost' }] });
});

test.concurrent('a step that cannot be played is no pass', async () => {
  const report = await play(
    plainRelay(),
    fileWith({ steps: [{ do: 'error', at: { key: 'writer sends' } }] }),
  );
  expect(report).toMatchObject({
    exitCode: 2,
    checks: [
      { status: 'not-run', reason: expect.stringContaining('Step 1 of the schedule could not be played') },
    ],
  });
});

test.concurrent('a sound replay passes', async () => {
  expect(
    objections(await runBlackBox({ ...buryingRelay('in-one-step'), concurrency: 5 }, ['replay'])),
  ).toEqual([]);
});

test.each([
  [{ formatVersion: 2 }, /version 2. Upgrade/],
  [{ format: 'other' }, /is no schedule/],
  [{ steps: [{ do: 'kil' }] }, /steps\[0\].do is "kil".*Did you mean "kill"/],
  [{ steps: [], check: 'relay/sweep' }, /is of relay\/sweep, which this config/],
])('a file that cannot be played is refused, and kept (%j)', async (schedule, message) => {
  const file = fileWith(schedule);
  const before = readFileSync(file, 'utf8');
  expect(await play(plainRelay(), file)).toMatchObject({
    exitCode: 2,
    problems: [expect.stringMatching(message)],
  });
  expect(readFileSync(file, 'utf8')).toBe(before);
});

test('--explore is refused where no check would search', async () => {
  const { problems } = await runBlackBox(plainRelay(), ['burst'], { explore: 1000 });
  expect(problems).toEqual([expect.stringContaining('--explore needs one of these checks')]);
});
