import os from 'node:os';
import { parseArgs } from 'node:util';
import { errorMessage } from '../conformance/support/error-message';
import type { Benchmark, Measurement } from './benchmark';

function meetsTarget({ ratio, target }: Measurement): boolean {
  if (!Number.isFinite(ratio)) return false;
  return 'atMost' in target ? ratio <= target.atMost : ratio >= target.atLeast;
}

function describe(measurement: Measurement): string {
  const { name, figures, ratio, target } = measurement;
  const bound = 'atMost' in target ? `at most ${target.atMost}` : `at least ${target.atLeast}`;
  const verdict = meetsTarget(measurement) ? 'met   ' : 'MISSED';
  return `  ${verdict} ${name}: ${ratio.toFixed(2)}× (target: ${bound})\n         ${figures}`;
}

function choose(benchmarks: readonly Benchmark[], args: string[]): { chosen: Benchmark[]; check: boolean } {
  const { values, positionals } = parseArgs({
    args,
    options: { check: { type: 'boolean', default: false } },
    allowPositionals: true,
  });
  const unknown = positionals.find((id) => !benchmarks.some((benchmark) => benchmark.id === id));
  if (unknown !== undefined) throw new Error(`There is no benchmark "${unknown}".`);
  const chosen = benchmarks.filter(({ id }) => positionals.length === 0 || positionals.includes(id));
  return { chosen, check: values.check };
}

/** Returns the exit code: 1 for a missed target under `--check`, 2 when something could not be measured. */
export async function runBenchmarks(
  benchmarks: readonly Benchmark[],
  args: string[],
  print: (line: string) => void = console.log,
): Promise<number> {
  let choice;
  try {
    choice = choose(benchmarks, args);
  } catch (error) {
    const ids = benchmarks.map(({ id }) => `[${id}]`).join(' ');
    print(`${errorMessage(error)}\nUsage: npm run bench -- [--check] ${ids}`);
    return 2;
  }
  const load = os.loadavg()[0]?.toFixed(1) ?? '?';
  print(
    `Node ${process.version}, ${os.availableParallelism()} × ${os.cpus()[0]?.model ?? 'CPU'}, load ${load}`,
  );
  const measurements: Measurement[] = [];
  let broken = 0;
  for (const benchmark of choice.chosen) {
    print(`\n${benchmark.id}`);
    try {
      const own = await benchmark.run();
      if (own.length === 0) throw new Error('it returned no measurement');
      for (const measurement of own) print(describe(measurement));
      measurements.push(...own);
    } catch (error) {
      print(`  NOT MEASURED: ${errorMessage(error)}`);
      broken++;
    }
  }
  const met = measurements.filter(meetsTarget).length;
  print(
    `\n${met} of ${measurements.length} targets met${broken ? `; benchmarks not measured: ${broken}` : ''}`,
  );
  if (choice.check && met < measurements.length) return 1;
  return broken > 0 ? 2 : 0;
}
