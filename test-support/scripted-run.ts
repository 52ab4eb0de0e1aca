import { spawnSync } from 'node:child_process';
import { tmpdir } from 'node:os';
import { runConformance, type RunOptions } from '../conformance/runner/run-conformance';
import { packageFile } from '../conformance/support/package-file';
import { scriptedSuite, type Script } from '../fixtures/scripted/suite';
import type { RunReport } from '../reports/model';

export const runScripts = (scripted: Script[], options: Partial<RunOptions> = {}) =>
  runConformance({ scripted }, { directory: tmpdir(), suites: [scriptedSuite], ...options });

/** The real `run` and `merge` commands, on the scripted suite. */
export const SCRIPTED_CLI = packageFile('dist/fixtures/scripted/cli.js');
export const scriptedCli = (cwd: string, args: string[], env = {}) =>
  spawnSync(process.execPath, [SCRIPTED_CLI, ...args], { cwd, env, encoding: 'utf8' });

export const statusesOf = (report: RunReport) =>
  Object.fromEntries(report.checks.map(({ id, status }) => [id, status]));

/** A check that fails, with one finding for each key, or one with no key. */
export const failing = (id: string, ...keys: string[]): Script => ({
  id,
  findings: (keys.length ? keys : [undefined]).map((key) => ({ expected: 'right', observed: 'wrong', key })),
});

export const losing = (id: string, more = {}): Script => ({
  id,
  findings: [{ expected: 'x', observed: id, harm: 'lost', ...more }],
});

export const trait = (id: string, value: string, r0?: string): Script => ({
  id,
  level: 'trait',
  trait: value,
  r0,
});

/** What a subject might print, and no report may choke on or obey. */
export const AWKWARD_TEXT =
  'nul\0 \x1b[31mred\x1b[0m \x1b]0;title\x07 ]]> \ud800 \uffff &nbsp; &#0; "quoted" \'single\' 🙂 ' +
  '</pre></script><img src=x onerror="document.title=1"> | ``` [link](x)\r::error::one\n  ::stop-commands::two\n##[error]three';

export const awkwardScript: Script = {
  id: 'relay/awkward',
  findings: [
    {
      expected: AWKWARD_TEXT,
      observed: AWKWARD_TEXT,
      chain: [AWKWARD_TEXT],
      location: { file: 'src/a, b.ts', line: 3, column: 7 },
    },
  ],
  timeline: [{ lane: AWKWARD_TEXT, kind: 'fault', text: AWKWARD_TEXT }],
  log: AWKWARD_TEXT,
};
