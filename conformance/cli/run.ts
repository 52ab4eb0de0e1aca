import { existsSync } from 'node:fs';
import path from 'node:path';
import { InvalidArgumentError, Option, type Command } from 'commander';
import type { Shard } from '../../reports/model';
import { loadConfig } from '../config/load-config';
import { isShard, SHARD_RULE } from '../runner/parts/share';
import { DEFAULT_OUT } from '../runner/run-conformance';
import type { Suite } from '../harness/suite';
import { emptyReport, MAX_SEED, withProblem } from '../runner/verdict';
import { replaceReports, runAndReport, type ReportedRun } from './run-and-report';

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function parseShard(text: string): Shard {
  const [index = NaN, total = NaN] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (isShard({ index, total })) return { index, total };
  throw new InvalidArgumentError(SHARD_RULE);
}

const UNITS_MS: Record<string, number> = { s: 1_000, m: 60_000, h: 3_600_000 };

function parseDuration(text: string): number {
  const [, count, unit = ''] = /^(\d{1,6}(?:\.\d+)?)([smh])$/.exec(text) ?? [];
  const ms = Math.round(Number(count) * (UNITS_MS[unit] ?? NaN));
  if (ms > 0) return ms;
  throw new InvalidArgumentError('Give a time in seconds, minutes or hours, such as 90s, 10m or 2h.');
}

/** What `--out` says in arguments whose parsing stopped at a fault, which may come before it. */
export function outAmong(args: readonly string[]): string | undefined {
  const words = args.flatMap((word) => (word.startsWith('--out=') ? ['--out', word.slice(6)] : [word]));
  return words.includes('--out') ? words[words.lastIndexOf('--out') + 1] : DEFAULT_OUT;
}

/** A mistyped flag must not leave the last run's pass for CI to pick up. */
export function withdrawReports(out: string | undefined, problem: string): void {
  if (out && existsSync(path.join(out, 'report.json')))
    replaceReports(withProblem(emptyReport({}), problem), out);
}

export function addRunCommand(program: Command, suites?: readonly Suite[]): void {
  program
    .command('run')
    .description('check the subjects that the config names, and write the reports')
    .option('--config <file>', 'the config (default: outbox-conformance.config.{ts,js,json} here)')
    .option('--out <dir>', 'where the reports go', DEFAULT_OUT)
    .addOption(
      new Option('--profile <name>', 'strict makes hardening checks gate')
        .choices(['r0', 'strict'])
        .default('r0'),
    )
    .option('--only <glob>', 'run the checks whose id matches; may repeat', collect)
    .option('--shard <I/N>', 'run part I of N; "merge" gives the verdict on all', parseShard)
    .option('--bail', 'stop at the first failed check')
    .option('--update-baseline', 'accept the traits and failures that this run sees')
    .option('--allow-incomplete', 'let the run pass although some checks could not run')
    .option('--seed <number>', 'repeat the random choices of an earlier run', wholeNumber(0, MAX_SEED))
    .option('--point <cell>', 'try one cell of a sweep, such as retry/3/kill')
    .option('--schedule <file>', 'play one saved schedule, as a Rerun line names it')
    .option('--explore <duration>', 'let each sweep search on for that long, such as 10m', parseDuration)
    .option('--concurrency <number>', 'run at most this many checks at once', wholeNumber(1, 1000))
    .addHelpText('after', '\nExit codes: 0 passed; 1 something failed or drifted; 2 no verdict.')
    .exitOverride((error) => {
      if (error.exitCode !== 0) withdrawReports(outAmong(program.args), error.message);
      throw error;
    })
    .action(async (flags: ReportedRun & { config?: string }) => {
      const { exitCode } = await runAndReport(() => loadConfig(flags.config), { ...flags, suites });
      process.exitCode = exitCode;
    });
}
