import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { TemporaryDirectory } from '../conformance/services/local';
import { packageFile } from '../conformance/support/package-file';
import released from '../fixtures/released/checks.json';
import type { RunReport } from '../reports/model';

const MAIN = packageFile('dist', 'conformance', 'cli', 'main.js');

/** The checks of the first release with one of these prefixes. A target on them stays comparable as suites grow. */
export const releasedChecks = (...prefixes: string[]): string[] =>
  Object.keys(released).filter((id) => prefixes.some((prefix) => id.startsWith(prefix)));

/** The command under `strict` from start to exit, its services included. Any verdict but a pass rejects. */
export const timedRun = (...flags: string[]) => timedRunWith({}, ...flags);

/** The same, with more variables. */
export async function timedRunWith(
  variables: NodeJS.ProcessEnv,
  ...flags: string[]
): Promise<{ seconds: number; report: RunReport }> {
  const out = new TemporaryDirectory('bench');
  try {
    const started = performance.now();
    const args = [MAIN, 'run', '--profile', 'strict', '--out', out.path, ...flags];
    const options = { cwd: packageFile(), env: { ...process.env, ...variables } };
    await promisify(execFile)(process.execPath, args, options).catch((error: unknown) => {
      const { stdout, stderr } = error as { stdout: string; stderr: string };
      throw new Error(`The run did not pass:\n${stdout}${stderr}`);
    });
    const seconds = (performance.now() - started) / 1000;
    const report = JSON.parse(await readFile(path.join(out.path, 'report.json'), 'utf8')) as RunReport;
    return { seconds, report };
  } finally {
    out.remove();
  }
}
