import { writeFileSync } from 'node:fs';
import { git, repository, scratchProject } from '../../test-support/scratch-project';
import { failing, runScripts, statusesOf, trait } from '../../test-support/scripted-run';

const ok = { id: 'a/ok' };
const skipped = { id: 'a/skipped', notRun: 'no Kafka' };
const hardening = { ...failing('a/hard'), level: 'hardening' };
const lenient = { allowIncomplete: true };

test.each([
  ['a pass', [ok], {}, 'passed', 0],
  ['a required failure', [ok, failing('a/bad')], {}, 'failed', 1],
  ['a hardening failure under r0', [hardening], {}, 'warned', 0],
  ['a hardening failure under strict', [hardening], { profile: 'strict' }, 'failed', 1],
  ['a trait with its R0 value', [trait('t', 'x', 'x')], {}, 'passed', 0],
  ['a changed trait', [trait('t', 'y', 'x')], {}, 'drifted', 1],
  ['a changed trait under strict', [trait('t', 'y', 'x')], { profile: 'strict' }, 'drifted', 1],
  ['a trait that R0 leaves open', [trait('t', 'y')], {}, 'passed', 0],
  ['a crash during a trait check', [{ ...failing('t'), level: 'trait' }], {}, 'failed', 1],
  ['a check that did not run', [ok, skipped], {}, 'not-run', 2],
  ['a check that is allowed not to run', [ok, skipped], lenient, 'not-run', 0],
  ['nothing but such checks', [skipped], lenient, 'not-run', 2],
  ['a failure beside a check that did not run', [failing('a/bad'), skipped], {}, 'not-run', 1],
  ['a set-up error, which no flag allows', [ok, { id: 'b', act: 'setup-error' }], lenient, 'not-run', 2],
  ['a bug in a check, likewise', [ok, { id: 'b', act: 'bug' }], lenient, 'not-run', 2],
  ['a trait check that names no value', [ok, { id: 'b', level: 'trait' }], lenient, 'not-run', 2],
  ['a failure beside a set-up error', [failing('a/bad'), { id: 'b', act: 'setup-error' }], {}, 'not-run', 1],
])('%s', async (_name, scripts, options, status, exitCode) => {
  const report = await runScripts(scripts, options);
  expect(report.checks.at(-1).status).toBe(status);
  const verdict = ['passed', 'failed', 'no-verdict'][exitCode];
  expect(report).toMatchObject({ exitCode, verdict, incomplete: status === 'not-run' });
});

test("the evidence names the project's commit, and says when its files differ", async () => {
  const directory = repository('First');
  const commit = git(directory, 'rev-parse', 'HEAD');
  const revisionOf = async (directory) => (await runScripts([ok], { directory })).revision;
  expect([await revisionOf(scratchProject()), await revisionOf(directory)]).toEqual([undefined, commit]);
  writeFileSync(`${directory}/relay.js`, 'changed');
  expect(await revisionOf(directory)).toBe(`${commit}-dirty`);
});

test('a bug in a check is blamed on the suite, with its stack', async () => {
  const { problems } = await runScripts([{ id: 'a/b', act: 'bug' }]);
  expect(problems).toEqual([
    expect.stringMatching(/suite itself failed during a\/b: TypeError: a bug.*\n +at /),
  ]);
});

test('a report lists what the run does not support', async () => {
  const report = await runScripts([ok, skipped, hardening, { id: 'b/other' }], { only: ['a/*'], seed: 7 });
  expect(report.seed).toBe(7);
  expect(Object.fromEntries(report.unsupportedClaims.map(({ id, text }) => [id, text]))).toEqual({
    'not-run-checks': expect.stringContaining('a/skipped'),
    'warned-checks': expect.stringContaining('a/hard'),
    'unselected-checks': expect.stringContaining('1 of this config'),
  });
});

describe('only', () => {
  const scripts = ['relay/claim', 'relay/log/level', 'relays/x', 'r0/ties'].map((id) => ({ id }));

  test.each([
    [['relay/claim'], ['relay/claim']],
    [['relay/*'], ['relay/claim', 'relay/log/level']],
    [['relay/**'], ['relay/claim', 'relay/log/level']],
    [['relay'], ['relay/claim', 'relay/log/level']],
    [['relay/**/claim'], ['relay/claim']],
    [['*level'], ['relay/log/level']],
    [['{r0,relays}/*'], ['relays/x', 'r0/ties']],
    [
      ['r0/*', 'relay/claim'],
      ['relay/claim', 'r0/ties'],
    ],
    [['!relay*'], ['r0/ties']],
    [['relay/*', '!*/log/*'], ['relay/claim']],
  ])('%j selects %j', async (only, ids) => {
    expect(Object.keys(statusesOf(await runScripts(scripts, { only })))).toEqual(ids);
  });

  test.each([[['nothing']], [['']], [['!*']], [['r0/*', 'relay/claims']]])('%j is refused', async (only) => {
    const { exitCode, checks, problems } = await runScripts(scripts, { only, allowIncomplete: true });
    expect([exitCode, checks, problems]).toEqual([2, [], [expect.stringContaining('No check selected')]]);
  });
});
