import path from 'node:path';
import { runProgram, TemporaryDirectory } from '../conformance/services/local';
import { packageFile } from '../conformance/support/package-file';
import type { Benchmark, Measurement } from './benchmark';
import { timed } from './timed-run';

const RELEASE = '4805196';
const BLACK_BOX = ['--config', 'dist/fixtures/free-running/reference/http.config.js'];

/** From this checkout's history, with the dependencies of its own lock file. */
async function buildRelease(directory: string): Promise<void> {
  const archive = path.join(directory, 'release.tar');
  await runProgram(['git', 'archive', '--output', archive, RELEASE], { cwd: packageFile() });
  await runProgram(['tar', '-xf', archive], { cwd: directory });
  await runProgram(['npm', 'ci', '--prefer-offline', '--no-audit', '--no-fund'], {
    cwd: directory,
    timeoutMs: 900_000,
  });
}

const timedStart = (cwd: string, flags: string[]) => timed(['npm', 'start', '--', ...flags], { cwd });

async function compare(release: string, what: string, flags: string[], atMost: number): Promise<Measurement> {
  const [now, then] = [() => timedStart(packageFile(), flags), () => timedStart(release, flags)];
  // In this order, a machine that grows steadily faster or slower favours neither.
  const [first, second, third, last] = [await now(), await then(), await then(), await now()];
  const pair = (one: typeof first, other: typeof first): string =>
    `${one.report.checks.length} checks in ${one.seconds.toFixed(1)} s and ${other.seconds.toFixed(1)} s`;
  return {
    name: `${what}, explorer included, against the same at commit ${RELEASE}`,
    figures: `${pair(first, last)}; at that commit, ${pair(second, third)}`,
    ratio: (first.seconds + last.seconds) / (second.seconds + third.seconds),
    target: { atMost },
  };
}

export const start: Benchmark = {
  id: 'start',
  async run() {
    const release = new TemporaryDirectory('release');
    try {
      await buildRelease(release.path);
      // The first run in a folder compiles its TypeScript subjects, which would slow the release alone.
      const oneOfEach = ['--only', '{relay/own-payload,adapter/value-bytes}'];
      for (const cwd of [release.path, packageFile()]) await timedStart(cwd, oneOfEach);
      return [
        await compare(release.path, 'npm start', [], 1.25),
        await compare(release.path, 'a default black-box run of the reference', BLACK_BOX, 2),
      ];
    } finally {
      release.remove();
    }
  },
};
