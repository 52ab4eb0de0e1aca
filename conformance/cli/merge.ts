import path from 'node:path';
import type { Command } from 'commander';
import type { RunReport } from '../../reports/model';
import { copyHistories } from '../../reports/own-files';
import { SetupError } from '../harness/check';
import type { Suite } from '../harness/suite';
import { problemText } from '../runner/attempt';
import { mergeParts } from '../runner/parts/merge';
import { misfits } from '../runner/parts/misfits';
import { readPart, readReport, type FinishedPart } from '../runner/parts/read-part';
import { DEFAULT_OUT } from '../runner/run-options';
import { emptyReport, UNFINISHED, withProblem, withVerdict } from '../runner/verdict';
import { SUITES } from '../suites';
import { errorMessage } from '../support/error-message';
import { outAmong, withdrawReports } from './run';
import { publish, replaceReports } from './run-and-report';

interface Flags {
  out: string;
  allowIncomplete?: boolean;
}

function holdsPart(folder: string): boolean {
  try {
    return readReport(folder).part !== undefined;
  } catch {
    return false;
  }
}

function withHistories(report: RunReport, parts: readonly FinishedPart[], out: string): RunReport {
  try {
    for (const part of parts) copyHistories(part.report, part.folder, out);
    return report;
  } catch (error) {
    return withProblem(report, `The histories cannot be copied to ${out} (--out): ${errorMessage(error)}`);
  }
}

function merge(folders: readonly string[], flags: Flags, suites: readonly Suite[]): RunReport {
  const out = path.resolve(flags.out);
  if (holdsPart(out))
    throw new SetupError(
      `${out} holds a part, which the merge would overwrite. Name another folder with --out.`,
    );
  replaceReports(withProblem(emptyReport({}), UNFINISHED), out);

  const problems: string[] = [];
  const parts = folders.flatMap((folder) => {
    try {
      return readPart(folder);
    } catch (error) {
      problems.push(problemText(error, `the reading of ${folder}`));
      return [];
    }
  });
  const [first, ...others] = parts.sort((a, b) => a.index - b.index);
  if (first && problems.length === 0) problems.push(...misfits([first, ...others]));
  if (first && !first.report.revision)
    process.stderr.write('The parts name no git revision, so nothing shows that they ran the same code.\n');
  const report =
    first && problems.length === 0
      ? withHistories(mergeParts([first, ...others], suites, flags.allowIncomplete), parts, out)
      : withVerdict({ ...emptyReport(first?.report ?? {}), problems });
  return publish(report, out, { project: first?.project ?? '.', checkout: '.' });
}

export function addMergeCommand(program: Command, suites: readonly Suite[] = SUITES): void {
  program
    .command('merge')
    .description('give the verdict on all parts of a "run --shard", and write the reports')
    .argument('<dir...>', 'the --out folder of each part')
    .option('--out <dir>', 'where the reports go', DEFAULT_OUT)
    .option('--allow-incomplete', 'let the run pass although some checks could not run')
    .addHelpText(
      'after',
      '\nExit codes: 0 passed; 1 something failed or drifted; 2 no verdict, as with a missing part.',
    )
    .exitOverride((error) => {
      const out = outAmong(program.args);
      if (error.exitCode !== 0 && out && !holdsPart(out)) withdrawReports(out, error.message);
      throw error;
    })
    .action((folders: string[], flags: Flags) => {
      process.exitCode = merge(folders, flags, suites).exitCode;
    });
}
