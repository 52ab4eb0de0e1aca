import type { Benchmark } from './benchmark';
import { runBenchmarks } from './harness';

const BENCHMARKS: readonly Benchmark[] = [
  // One line for each benchmark.
];

void runBenchmarks(BENCHMARKS, process.argv.slice(2)).then((code) => process.exit(code));
