import { existsSync } from 'node:fs';
import path from 'node:path';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { loadConfig } from '../config/load-config';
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

/** A mistyped flag must not leave the last run's pass for CI to pick up. */
function withdrawReports(args: readonly string[], problem: string): void {
  // Parsing stops at the fault, which may come before --out.
  const words = args.flatMap((word) => (word.startsWith('--out=') ? ['--out', word.slice(6)] : [word]));
  const out = words.includes('--out') ? words[words.lastIndexOf('--out') + 1] : DEFAULT_OUT;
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
    .option('--only <glob>', 'run the checks whose id matches; may repeat', (glob, earlier?: string[]) => [
      ...(earlier ?? []),
      glob,
    ])
    .option('--bail', 'stop at the first failed check')
    .option('--update-baseline', 'accept the traits and failures that this run sees')
    .option('--allow-incomplete', 'let the run pass although some checks could not run')
    .option('--seed <number>', 'repeat the random choices of an earlier run', wholeNumber(0, MAX_SEED))
    .option('--point <cell>', 'try one point of a sweep, as a Rerun line names it')
    .option('--concurrency <number>', 'run at most this many checks at once', wholeNumber(1, 1000))
    .addHelpText('after', '\nExit codes: 0 passed; 1 something failed or drifted; 2 no verdict.')
    .exitOverride((error) => {
      if (error.exitCode !== 0) withdrawReports(program.args, error.message);
      throw error;
    })
    .action(async (flags: ReportedRun & { config?: string }) => {
      const { exitCode } = await runAndReport(() => loadConfig(flags.config), { ...flags, suites });
      process.exitCode = exitCode;
    });
}
