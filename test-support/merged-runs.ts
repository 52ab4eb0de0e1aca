import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { packageFile } from '../conformance/support/package-file';
import { scratchProject } from './scratch-project';

export const reportIn = (...folder: string[]) =>
  JSON.parse(readFileSync(path.join(...folder, 'report.json'), 'utf8'));

/** Runs a config with the real command, whole and in parts. The merge has a folder with no config in it. */
export function wholeAndMerged(config: string, total: number, flags: string[]) {
  const folder = scratchProject();
  const command = (cwd, ...args) =>
    spawnSync(process.execPath, [packageFile('dist/conformance/cli/main.js'), ...args], {
      cwd,
      env: process.env,
    }).status;
  const run = (out, ...more) =>
    command(
      path.dirname(config),
      'run',
      '--config',
      config,
      '--out',
      path.join(folder, out),
      ...flags,
      ...more,
    );
  const parts = Array.from({ length: total }, (_, at) => `${at + 1}`);
  for (const part of parts) run(part, '--shard', `${part}/${total}`);
  const merged = outcome(command(folder, 'merge', ...parts, '--out', 'merged'), path.join(folder, 'merged'));
  const whole = outcome(run('whole', '--seed', String(merged.seed)), path.join(folder, 'whole'));
  return { whole, merged, parts: parts.map((part) => reportIn(folder, part)) };
}

/** All but what differs between any two runs: times, and the ids and counts in a check's own words. */
function outcome(status: number, folder: string) {
  const { startedAt: _start, durationMs: _ms, checks, ...report } = reportIn(folder);
  const histories = path.join(folder, 'histories');
  return {
    ...report,
    status,
    checks: checks.map(({ id, subject, status, trait, rerun }) => ({ id, subject, status, trait, rerun })),
    files: readdirSync(folder),
    histories: existsSync(histories) ? readdirSync(histories) : [],
  };
}
