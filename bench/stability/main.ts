// `npm run stability`: load may cost a run its verdict, and must never change it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { Command, Option } from 'commander';
import { kafka } from '../../conformance/brokers/kafka/kafka-service';
import { postgres } from '../../conformance/services/postgres';
import { ServicePool, serviceVariable } from '../../conformance/services/service-pool';
import { packageFile } from '../../conformance/support/package-file';
import { times } from '../../conformance/support/times';
import { ROSTER } from './roster';

const LOADS = ['stutter', 'busy'] as const;
const LOOPS_A_CORE = 4;
const LEAST_VERDICTS = 0.9;

interface Run {
  readonly name: string;
  readonly isSound: boolean;
  /** The report's folder follows them. */
  readonly words: string[];
}

const { load, only, every, jobs, runs, config } = new Command('stability')
  .addOption(new Option('--load <kind...>', 'the loads to try').choices(LOADS).default(LOADS))
  .option('--only <pattern>', 'the entrants whose names match', '')
  .option('--every <n>', 'only every n-th of them', Number, 1)
  .option('--jobs <n>', 'runs at once', Number, 4)
  .option('--runs <n>', 'how often to run each', Number, 1)
  .option('--config <file...>', 'whole runs of these sound subjects, in place of the roster')
  .parse()
  .opts<{
    load: (typeof LOADS)[number][];
    only: string;
    every: number;
    jobs: number;
    runs: number;
    config?: string[];
  }>();

const MAIN = packageFile('dist', 'conformance', 'cli', 'main.js');
const entrants: Run[] =
  config?.map((name) => ({
    name,
    isSound: true,
    words: [MAIN, 'run', '--profile', 'strict', '--config', name, '--out'],
  })) ??
  [true, false].flatMap((kind) =>
    ROSTER.filter(({ name, isSound }) => isSound === kind && new RegExp(only).test(name))
      .filter((_, index) => index % every === 0)
      .map(({ name, isSound }) => ({ name, isSound, words: [path.join(__dirname, 'run-one.js'), name] })),
  );

/** With `stutters`, the suite's process stands still for one second in five, and its subjects go on. */
async function exitCodeOf({ name, isSound, words }: Run, stutters: boolean): Promise<number> {
  const out = mkdtempSync(path.join(tmpdir(), 'outbox-stability-'));
  const child = spawn(process.execPath, [...words, out], { stdio: ['ignore', 'ignore', 'inherit'] });
  const stutter = async (): Promise<void> => {
    await sleep(4_000 * Math.random());
    while (child.kill('SIGSTOP')) {
      await sleep(1_000);
      child.kill('SIGCONT');
      await sleep(4_000);
    }
  };
  if (stutters) void stutter();
  const [code] = (await once(child, 'exit')) as [number | null];
  if (code === (isSound ? 0 : 1)) rmSync(out, { recursive: true });
  else console.log(`exit ${String(code)}: ${name}, see ${out}`);
  return code ?? 2;
}

async function holdsUnder(kind: (typeof LOADS)[number]): Promise<boolean> {
  const loops = times(
    kind === 'busy' ? LOOPS_A_CORE * availableParallelism() : 0,
    () => new Worker('for (;;);', { eval: true }),
  );
  const tally = { sound: [0, 0, 0], broken: [0, 0, 0] };
  const queue = times(runs, () => entrants)
    .flat()
    .values();
  const work = async (): Promise<void> => {
    for (const run of queue) {
      const [counts, code] = [
        tally[run.isSound ? 'sound' : 'broken'],
        Math.min(2, await exitCodeOf(run, kind === 'stutter')),
      ];
      counts[code] = (counts[code] ?? 0) + 1;
    }
  };
  await Promise.all(times(jobs, work));
  await Promise.all(loops.map((loop) => loop.terminate()));
  for (const [subjects, [passed, failed, neither]] of Object.entries(tally))
    console.log(
      `${kind}, ${subjects} subjects: ${String(passed)} passed, ${String(failed)} failed, ${String(neither)} had no verdict`,
    );
  const undecided = (tally.sound[2] ?? 0) + (tally.broken[2] ?? 0);
  return (
    tally.sound[1] === 0 &&
    tally.broken[0] === 0 &&
    1 - undecided / (runs * entrants.length) >= LEAST_VERDICTS
  );
}

async function main(): Promise<boolean> {
  const pool = new ServicePool();
  const needsKafka = entrants.some(({ name }) => /^(adapter|consumer)\//.test(name));
  try {
    // The roster's runs are short, and would each spend most of their time on starting a server.
    for (const service of config ? [] : needsKafka ? [postgres, kafka] : [postgres])
      process.env[serviceVariable(service.name, 'url')] = (await pool.get(service)).url;
    const results: boolean[] = [];
    for (const kind of load) results.push(await holdsUnder(kind));
    return results.every(Boolean);
  } finally {
    await pool.stop();
  }
}

void main().then((holds) => process.exit(holds ? 0 : 1));
