import { adapter } from './adapter';
import { architecture } from './architecture';
import type { Benchmark } from './benchmark';
import { blackBox } from './black-box';
import { claim } from './claim';
import { contracts } from './contracts';
import { drain } from './drain';
import { fence } from './fence';
import { runBenchmarks } from './harness';
import { history } from './history';
import { relaySuite } from './relay-suite';
import { spring } from './spring';
import { start } from './start';
import { writers } from './writers';

const BENCHMARKS: readonly Benchmark[] = [
  // One line for each benchmark.
  architecture,
  relaySuite,
  blackBox,
  spring,
  drain,
  writers,
  claim,
  contracts,
  history,
  adapter,
  fence,
  start,
];

void runBenchmarks(BENCHMARKS, process.argv.slice(2)).then((code) => process.exit(code));
