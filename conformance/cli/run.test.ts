import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { read, scratchProject } from '../../test-support/scratch-project';
import {
  awkwardScript,
  failing,
  SCRIPTED_CLI,
  scriptedCli,
  statusesOf,
  trait,
} from '../../test-support/scripted-run';
import { waitUntil } from '../support/waiting';

const NAME = 'outbox-conformance.config';
const OUT = 'reports/outbox-conformance';
const ok = { id: 'a/ok' };

const project = (...scripted) => scratchProject({ [`${NAME}.json`]: { scripted } });
const reportIn = (directory, out = OUT) => JSON.parse(read(directory, out, 'report.json'));
const run = (cwd, args = [], env = {}) => scriptedCli(cwd, ['run', ...args], env);
const refusal = (words) => ({ status: 2, stderr: expect.stringContaining(words) });
const noVerdict = (words) => ({ verdict: 'no-verdict', problems: [expect.stringContaining(words)] });

test('a pass prints plain lines and writes every report', () => {
  const directory = project(ok);
  const { status, stdout, stderr } = run(directory, ['--seed', '42']);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(stdout).toMatch(
    /^Checking script \(scripted\)\n {2}passed {2}a\/ok .*seed 42.*Verdict: PASSED \(1 passed/s,
  );
  for (const name of ['junit.xml', 'index.html', 'summary.md'])
    expect(read(directory, OUT, name)).toContain('PASSED');
  expect(reportIn(directory)).toMatchObject({ verdict: 'passed', seed: 42 });
});

test('the flags reach the run, and the rerun command repeats it from the same folder', () => {
  const scripted = [ok, { ...failing('b/hard'), level: 'hardening' }, { id: 'b/later' }, { id: 'c/other' }];
  const directory = scratchProject({ 'ci files/gate.json': { scripted } });
  const flags = ['--config', 'ci files/gate.json', '--out', 'o', '--profile', 'strict', '--bail'];
  expect(run(directory, [...flags, '--only', 'a/*', '--only', 'b/*']).status).toBe(1);
  const report = reportIn(directory, 'o');
  expect(statusesOf(report)).toEqual({ 'a/ok': 'passed', 'b/hard': 'failed', 'b/later': 'not-run' });
  expect(report.checks[1].rerun).toBe(
    "outbox-conformance run --only b/hard --config 'ci files/gate.json' --profile strict",
  );
});

test('a run with --allow-incomplete says "incomplete" everywhere', () => {
  const directory = project(ok, { id: 'a/kafka', notRun: 'no Kafka' });
  expect(run(directory).status).toBe(2);
  const { status, stdout } = run(directory, ['--allow-incomplete']);
  expect(status).toBe(0);
  const reports = ['junit.xml', 'index.html', 'summary.md'].map((name) => read(directory, OUT, name));
  for (const text of [stdout, ...reports]) expect(text).toContain('PASSED, but incomplete');
});

test('a drift gates until the baseline accepts it', () => {
  const directory = project(trait('r0/ties', 'gated', 'ungated'));
  expect(run(directory).status).toBe(1);
  expect(run(directory, ['--update-baseline']).stdout).toContain('pinned r0/ties to gated');
  expect(run(directory).status).toBe(0);
});

test.each([
  ['ts', 'const id: string = "a/ok";\r\nexport default { scripted: [{ id }] };', 'commonjs'],
  ['ts', 'export default await Promise.resolve({ scripted: [{ id: "a/ok" }] });', 'module'],
  ['js', 'module.exports = { scripted: [{ id: "a/ok" }] };\r\nsetInterval(() => {}, 1000);', 'commonjs'],
  ['js', 'export default { scripted: [{ id: "a/ok" }] };', 'commonjs'],
  ['js', 'export default { scripted: [{ id: "a/ok" }] };', 'module'],
  ['cjs', 'module.exports = { scripted: [{ id: "a/ok" }] };', 'module'],
])('a .%s config with a BOM: %j in a %s package', (extension, source, type) => {
  const directory = scratchProject({ [`${NAME}.${extension}`]: `\ufeff${source}`, 'package.json': { type } });
  expect(run(directory)).toMatchObject({ status: 0, stdout: expect.stringContaining('1 passed') });
});

test.each([
  ['an unknown key', 'export default { script: [] }', [], 'Did you mean "scripted"?'],
  ['a config that throws', 'throw new Error("no secret")', [], `${NAME}.ts could not be loaded: no secret`],
  ['a config that exits with 0', 'process.exit(0)', [], 'ended before the run did'],
  ['a missing config', '', ['--config', 'nowhere.json'], 'no such config file'],
  ['a bad profile', '', ['--profile', 'r1'], 'Allowed choices are r0, strict'],
  ['a bad seed', '', ['--seed', '1.5'], 'Give a whole number'],
  ['an unknown flag', '', ['--bial'], 'Did you mean --bail?'],
  ['a glob that the shell expanded', '', ['--only', 'a', 'b'], 'too many arguments'],
])('%s is exit 2, and replaces an earlier pass', (_name, source, args, message) => {
  const stale = { 'o/report.json': { verdict: 'passed' }, 'o/junit.xml': '<testsuites/>' };
  const directory = scratchProject({ [`${NAME}.ts`]: source, ...stale });
  expect(run(directory, [...args, '--out', 'o'])).toMatchObject(refusal(message));
  expect(reportIn(directory, 'o')).toMatchObject(noVerdict(message));
  expect(read(directory, 'o', 'junit.xml')).toContain('errors="1"');
});

test('a report folder that cannot be written is refused before anything runs', () => {
  const directory = project(ok);
  writeFileSync(path.join(directory, 'file'), '');
  expect(run(directory, ['--out', 'file'])).toMatchObject({ ...refusal('(--out)'), stdout: '' });
});

/** No file may grow past 20 KiB. */
function runOnSmallDisk(cwd, ...args) {
  const limited = ['-c', 'ulimit -f 40 && exec "$@"', 'sh', process.execPath, SCRIPTED_CLI, 'run', ...args];
  return spawnSync('/bin/sh', limited, { cwd, env: {}, encoding: 'utf8' });
}

test('a disk that fills leaves the baseline whole', () => {
  const old = JSON.stringify({ formatVersion: 1, $schema: 'x'.repeat(30_000) });
  const directory = scratchProject({
    [`${NAME}.json`]: { scripted: [ok] },
    'outbox-conformance.baseline.json': old,
  });
  expect(runOnSmallDisk(directory, '--update-baseline').status).not.toBe(0);
  expect(read(directory, 'outbox-conformance.baseline.json')).toBe(old);
});

test('a disk that fills leaves no report that says passed', () => {
  const timeline = Array(100).fill({ lane: 'l', kind: 'fault', text: 'cut' });
  const directory = project(ok, { id: 'a/long', timeline });
  // There is room for report.json and junit.xml, and not for index.html.
  expect(runOnSmallDisk(directory)).toMatchObject(refusal('EFBIG'));
  expect(reportIn(directory)).toMatchObject({ verdict: 'no-verdict', checks: [] });
  expect(read(directory, OUT, 'junit.xml')).toMatch(/NO VERDICT.*EFBIG/s);
});

test.each([
  ['exit', 'ended before the run did'],
  ['never-settle', 'ended before the run did'],
  ['stray-error', 'nobody awaited this'],
])('a run cut short by %s has no verdict, and keeps the results so far', (act, problem) => {
  const directory = project(ok, { id: 'a/cut', act });
  expect(run(directory, ['--allow-incomplete']).status).toBe(2);
  const report = reportIn(directory);
  expect(report).toMatchObject({ ...noVerdict(problem), incomplete: true });
  expect(statusesOf(report)).toEqual({ 'a/ok': 'passed', 'a/cut': 'not-run' });
});

test.each([
  ['SIGINT', 130],
  ['SIGTERM', 143],
])('%s ends what the run started, and reports', async (signal, code) => {
  const directory = project(ok, { id: 'a/hangs', act: 'hang' }, { id: 'a/later' });
  const args = [SCRIPTED_CLI, 'run', '--allow-incomplete'];
  const cli = spawn(process.execPath, args, { cwd: directory, env: {}, stdio: 'ignore' });
  const pidFile = path.join(directory, 'child.pid');
  const childPid = () => existsSync(pidFile) && Number(read(pidFile));
  const pid = await waitUntil('the child', childPid, { timeoutMs: 60_000 });
  expect(reportIn(directory).problems).toEqual([expect.stringContaining('has not finished')]);
  cli.kill(signal);
  expect((await once(cli, 'exit'))[0]).toBe(code);
  expect(() => process.kill(pid, 0)).toThrow('ESRCH');
  expect(existsSync(path.join(directory, 'cleaned-up'))).toBe(true);
  expect(Object.values(statusesOf(reportIn(directory)))).toEqual(['passed', 'not-run', 'not-run']);
});

test('on GitHub Actions it adds a summary and annotations, and passes on no command of the subject', () => {
  const directory = scratchProject({
    [`app/${NAME}.json`]: { scripted: [awkwardScript] },
    summary: 'earlier\n',
  });
  const env = {
    GITHUB_ACTIONS: 'true',
    GITHUB_WORKSPACE: directory,
    GITHUB_STEP_SUMMARY: `${directory}/summary`,
  };
  const { stdout } = run(path.join(directory, 'app'), [], env);
  expect(stdout.split(/[\r\n]/).filter((line) => /^\s*::/.test(line))).toEqual([
    expect.stringContaining('::error file=app/src/a%2C b.ts,line=3,col=7,title=relay/awkward::Expected: nul'),
  ]);
  expect(stdout).not.toContain('##[');
  expect(read(directory, 'summary')).toMatch(/^earlier\n## outbox-conformance: FAILED/);
});

test("--out refuses a folder where it would overwrite the user's file, and leaves no earlier pass there", () => {
  const directory = project(ok);
  expect([run(directory, ['--out', '.']).status, run(directory, ['--out', '.']).status]).toEqual([0, 0]);
  writeFileSync(path.join(directory, 'index.html'), '<title>Our shop</title>');
  expect(run(directory, ['--out', '.'])).toMatchObject(refusal('index.html would be overwritten'));
  expect(read(directory, 'index.html')).toBe('<title>Our shop</title>');
  expect(existsSync(path.join(directory, 'report.json'))).toBe(false);
});
