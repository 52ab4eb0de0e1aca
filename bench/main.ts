import type { Benchmark } from './benchmark';
import { claim } from './claim';
import { drain } from './drain';
import { runBenchmarks } from './harness';

const BENCHMARKS: readonly Benchmark[] = [
  // One line for each benchmark.
  drain,
  claim,
];

void runBenchmarks(BENCHMARKS, process.argv.slice(2)).then((code) => process.exit(code));
