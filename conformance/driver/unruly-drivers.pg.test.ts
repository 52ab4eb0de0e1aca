import { readFileSync } from 'node:fs';
import path from 'node:path';
import { MISDEEDS } from '../../fixtures/relays/unruly/misdeeds';
import { findingsOf, runRelay } from '../../test-support/relay-fixtures';
import { scratchProject } from '../../test-support/scratch-project';
import { runConformance, writeReports } from '..';
import { packageFile } from '../support/package-file';

const command = [process.execPath, packageFile('dist', 'fixtures', 'relays', 'unruly', 'driver.js')];
const only = ['relay/committed-event-is-sent', 'relay/rolled-back-event-is-not-sent'];

const FINDINGS = {
  exits: /running driver \| the driver exited with code 3/,
  'exits-with-zero': /running driver \| the driver exited with code 0/,
  'is-killed': /running driver \| .*SIGKILL/,
  'closes-its-socket': /running driver \| the driver closed its socket/,
  'hangs-with-a-child': /a reply to runOnce \| the driver hung/,
  'writes-plain-text': /not JSON: BUILD SUCCESSFUL/,
  'writes-an-array': /a JSON-RPC message must be object/,
  'answers-another-id': /a reply to no open request/,
  'garbles-the-outcomes': /required property 'eventId'/,
  'calls-an-unknown-method': /"constructor"/,
  'sends-text-as-the-value': /parameters of send\/value must match/,
  'never-ends-its-line': /at most 8388608 characters in a message/,
  'floods-its-log': /at most 33554432 bytes of log/,
  'floods-its-log-with-lines': /at most 200000 log lines/,
  'throws-hostile-text': /it threw: a.*b .*red \]\]> .*<script>/,
};

async function runMisdeed(name) {
  const requestTimeoutMs = name.startsWith('hangs') ? 4_000 : undefined;
  return runRelay({ command, env: { MISDEED: name }, concurrency: 1, requestTimeoutMs }, { only });
}

function isAlive(pid) {
  try {
    // A container may have no init to collect a dead orphan.
    return !/^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, 'utf8'));
  } catch {
    return false;
  }
}

test.concurrent.each(Object.keys(MISDEEDS))('a driver that %s fails that one check', async (name) => {
  const report = await runMisdeed(name);
  const [first] = report.checks;
  expect(findingsOf(first)).toMatch(FINDINGS[name]);
  expect(report.checks.map(({ status }) => status)).toEqual(['failed', 'passed']);
  expect(report.exitCode).toBe(1);
  expect(first.logTail).toMatch(name.startsWith('floods') ? 'x' : 'last words');
  if (name === 'hangs-with-a-child') expect(isAlive(/child (\d+)/.exec(first.logTail)[1])).toBe(false);

  const out = scratchProject();
  writeReports(report, out);
  expect(readFileSync(path.join(out, 'junit.xml'), 'utf8')).toMatch('<failure');
});

test.concurrent.each([
  ['does not exist', { command: ['no-such-program'] }, /no-such-program/],
  [
    'exits before it connects',
    { command: [process.execPath, '-e', 'console.error("no JDBC driver"); process.exit(7)'] },
    /code 7[^]*no JDBC driver/,
  ],
  [
    'never connects',
    { command: [process.execPath, '-e', 'setInterval(() => 0, 1000)'], startTimeoutMs: 500 },
    /nothing in 500 ms/,
  ],
])('a driver that %s gives no verdict, even where incomplete is allowed', async (_name, relay, problem) => {
  const report = await runConformance({ relay }, { directory: packageFile(), only, allowIncomplete: true });
  expect(JSON.stringify(report.problems)).toMatch(problem);
  expect(report.checks.map(({ status }) => status)).toEqual(['not-run', 'not-run']);
  expect(report.exitCode).toBe(2);
});
