import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { packageFile } from '../conformance/support/package-file';
import type { Benchmark, Measurement } from './benchmark';
import { generateProject, PLANTED } from './codebase/generate';

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 5);
const [SMALL, LARGE] = [200, 2000];

/** The same rule for dependency-cruiser, type-only imports included. It is given the core alone, its fastest way. */
const CRUISER_CONFIG = {
  forbidden: [
    { name: 'core-purity', severity: 'error', from: { path: '^src/core' }, to: { pathNot: '^src/core' } },
  ],
  options: {
    tsConfig: { fileName: 'tsconfig.json' },
    tsPreCompilationDeps: true,
    doNotFollow: { path: 'node_modules' },
  },
};

interface Command {
  readonly cwd: string;
  readonly args: string[];
  /** Whether it must fail and name the planted fault. Otherwise it must succeed. */
  readonly findsFault: boolean;
}

interface Usage {
  readonly seconds: number;
  readonly cpuSeconds: number;
  readonly megabytes: number;
}

/** A whole process, start-up included, as a user would run it. */
function measure({ cwd, args, findsFault }: Command): Usage {
  const started = performance.now();
  const { status, stdout, stderr, output } = spawnSync(
    process.execPath,
    ['--require', path.join(__dirname, 'codebase/report-usage.js'), ...args],
    {
      cwd,
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    },
  );
  const seconds = (performance.now() - started) / 1000;
  if (findsFault ? status !== 1 || !stdout.includes(PLANTED) : status !== 0) {
    throw new Error(`${args.join(' ')} exited with ${String(status)}: ${stdout}${stderr}`);
  }
  const usage = JSON.parse(output[3] ?? '') as NodeJS.ResourceUsage;
  return {
    seconds,
    cpuSeconds: (usage.userCPUTime + usage.systemCPUTime) / 1e6,
    megabytes: usage.maxRSS / 1024,
  };
}

/** Takes turns, so that a busy moment costs every command alike, and keeps each command's median run. */
function medians(commands: readonly Command[]): (command: Command) => Usage {
  const runs = Array.from({ length: ROUNDS }, () => commands.map(measure));
  return (command) => {
    const own = runs.flatMap((round) => round[commands.indexOf(command)] ?? []);
    const median = own.sort((a, b) => a.seconds - b.seconds)[own.length >> 1];
    if (!median) throw new Error('BENCH_ROUNDS must be at least 1');
    return median;
  };
}

function compare(root: string): Measurement[] {
  const [small, large] = [path.join(root, 'small'), path.join(root, 'large')];
  generateProject(small, SMALL);
  generateProject(large, LARGE);
  writeFileSync(path.join(large, '.dependency-cruiser.json'), JSON.stringify(CRUISER_CONFIG));
  const run = [packageFile('dist/conformance/cli/main.js'), 'run'];
  const purity = { cwd: large, args: [...run, '--only', 'architecture/core-purity'], findsFault: true };
  const cruiser = {
    cwd: large,
    args: [packageFile('node_modules/dependency-cruiser/bin/dependency-cruise.mjs'), 'src/core'],
    findsFault: true,
  };
  const all = { cwd: large, args: run, findsFault: true };
  const tsc = {
    cwd: large,
    args: [require.resolve('typescript/bin/tsc'), '--noEmit', '--skipLibCheck'],
    findsFault: false,
  };
  const few = { ...all, cwd: small };
  const usage = medians([purity, cruiser, all, tsc, few]);
  const time = (command: Command): string =>
    `${usage(command).seconds.toFixed(2)} s (CPU ${usage(command).cpuSeconds.toFixed(2)} s)`;
  const timeRatio = (name: string, ours: Command, other: Command, atMost: number): Measurement => ({
    name,
    figures: `${time(ours)} against ${time(other)}`,
    ratio: usage(ours).seconds / usage(other).seconds,
    target: { atMost },
  });
  return [
    timeRatio(`core purity against dependency-cruiser, ${LARGE} files`, purity, cruiser, 1.5),
    timeRatio(`all rules against tsc --noEmit, ${LARGE} files`, all, tsc, 1.5),
    timeRatio(`time of all rules, ${LARGE} files against ${SMALL}`, all, few, LARGE / SMALL),
    {
      name: `peak memory of all rules, ${LARGE} files against ${SMALL}`,
      figures: `${usage(all).megabytes.toFixed(0)} MB against ${usage(few).megabytes.toFixed(0)} MB`,
      ratio: usage(all).megabytes / usage(few).megabytes,
      target: { atMost: LARGE / SMALL },
    },
  ];
}

export const architecture: Benchmark = {
  id: 'architecture',
  run() {
    const root = mkdtempSync(path.join(tmpdir(), 'outbox-bench-'));
    try {
      return Promise.resolve(compare(root));
    } finally {
      rmSync(root, { recursive: true });
    }
  },
};
