import { packageFile } from '../conformance/support/package-file';
import type { Benchmark } from './benchmark';
import { timedRun } from './timed-run';

const CONFIG = ['--config', packageFile('dist', 'fixtures', 'free-running', 'reference', 'http.config.js')];

export const blackBox: Benchmark = {
  id: 'black-box',
  async run() {
    const { seconds, report } = await timedRun(...CONFIG);
    const { id } = report.checks.reduce((one, other) => (other.durationMs > one.durationMs ? other : one));
    // Alone, since the others slow it down, which would flatter the ratio.
    const alone = ((await timedRun(...CONFIG, '--only', id)).report.checks[0]?.durationMs ?? NaN) / 1000;
    return [
      {
        name: 'a whole black-box run on the reference against its longest check',
        figures:
          `${report.checks.length} checks, ${String(report.subjects[0]?.details.checksAtOnce)} at once, ` +
          `in ${seconds.toFixed(1)} s; ${id} alone in ${alone.toFixed(1)} s`,
        ratio: seconds / alone,
        target: { atMost: 3 },
      },
    ];
  },
};
