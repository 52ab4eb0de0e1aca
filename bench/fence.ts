import { fenceInForce } from '../conformance/fence/fence';
import type { Benchmark } from './benchmark';
import { STRICT_RUN, timed, timedRun } from './timed-run';

export const fence: Benchmark = {
  id: 'fence',
  async run() {
    const { byKernel, text } = fenceInForce();
    if (!byKernel) throw new Error(`There is no fence to measure: ${text}`);
    const fenced = async () => (await timedRun()).seconds;
    const open = async () => (await timed(STRICT_RUN, { env: { OUTBOX_FENCE: 'off' } })).seconds;
    // In this order, a machine that grows steadily faster or slower favours neither.
    const [first, second, third, last] = [await fenced(), await open(), await open(), await fenced()];
    const pair = (one: number, other: number): string => `${one.toFixed(1)} s and ${other.toFixed(1)} s`;
    return [
      {
        name: 'the default run with the fence against the same with OUTBOX_FENCE=off',
        figures: `${pair(first, last)} with it; ${pair(second, third)} without`,
        ratio: (first + last) / (second + third),
        target: { atMost: 1.05 },
      },
    ];
  },
};
