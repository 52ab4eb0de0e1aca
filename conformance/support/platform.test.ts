import { runScripts } from '../../test-support/scripted-run';
import { scratchProject } from '../../test-support/scratch-project';
import { cli } from '../../test-support/skeleton';
import { registerChecks } from '../jest';
import { shareServices } from '../jest/service-keeper';

const REFUSAL = /does not run on Windows.*WSL/;

test('the command refuses Windows before it reads anything', () => {
  const cwd = scratchProject({
    'windows.cjs': `Object.defineProperty(process, 'platform', { value: 'win32' })`,
  });
  const { status, stderr } = cli(['run'], cwd, { NODE_OPTIONS: '-r ./windows.cjs' });
  expect([status, stderr]).toEqual([2, expect.stringMatching(REFUSAL)]);
});

describe('on Windows', () => {
  const real = Object.getOwnPropertyDescriptor(process, 'platform');
  beforeEach(() => Object.defineProperty(process, 'platform', { value: 'win32' }));
  afterEach(() => Object.defineProperty(process, 'platform', real));

  test('the API gives no verdict', async () => {
    expect(await runScripts([{ id: 'a' }])).toMatchObject({
      exitCode: 2,
      problems: [expect.stringMatching(REFUSAL)],
    });
  });

  test('the Jest entry and its set-up throw', async () => {
    expect(() => registerChecks()).toThrow(REFUSAL);
    await expect(shareServices()).rejects.toThrow(REFUSAL);
  });
});
