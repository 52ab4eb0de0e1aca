import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { runProgram, TemporaryDirectory } from '../conformance/services/local';
import { packageFile } from '../conformance/support/package-file';
import type { ProcessOptions } from '../conformance/support/process-group';
import released from '../fixtures/released/checks.json';
import type { RunReport } from '../reports/model';

export const STRICT_RUN = [
  process.execPath,
  packageFile('dist/conformance/cli/main.js'),
  'run',
  '--profile',
  'strict',
];

/** The checks of the first release with one of these prefixes. A target on them stays comparable as suites grow. */
export const releasedChecks = (...prefixes: string[]): string[] =>
  Object.keys(released).filter((id) => prefixes.some((prefix) => id.startsWith(prefix)));

/** The command under `strict`. */
export const timedRun = (...flags: string[]) => timed([...STRICT_RUN, ...flags]);

/** A run from start to exit, its services included. It rejects unless all ran and passed, since a check that did not is quick. */
export async function timed(
  command: string[],
  { cwd = packageFile(), env }: ProcessOptions = {},
): Promise<{ seconds: number; report: RunReport }> {
  const out = new TemporaryDirectory('bench');
  try {
    const started = performance.now();
    await runProgram([...command, '--out', out.path], { cwd, env, timeoutMs: 1_800_000 });
    const seconds = (performance.now() - started) / 1000;
    const report = JSON.parse(await readFile(path.join(out.path, 'report.json'), 'utf8')) as RunReport;
    const unrun = report.checks.find(({ status }) => status === 'not-run');
    if (unrun) throw new Error(`${unrun.id} did not run in ${cwd}: ${unrun.reason ?? ''}`);
    return { seconds, report };
  } finally {
    out.remove();
  }
}
