import { Option, type Command } from 'commander';
import { labelled } from '../../reports/failure-text';
import { logText } from '../../reports/plain-text';
import { checkHistory, type Violation } from '../history/check-history';
import { describeEntries, describeTotals, findingOf, storyOf } from '../history/describe';
import { InvalidHistory, ORDERINGS, POISON_POLICIES, type Entry, type Terms } from '../history/history';
import { SetupError } from '../harness/check';
import { wholeNumber } from './run';

const SHOWN_STEPS = 40;

function violationLines(entries: readonly Entry[], violation: Violation): string[] {
  const { harm, expected, observed, fix } = findingOf(violation);
  const steps = describeEntries(entries, storyOf(entries, [violation]).slice(0, SHOWN_STEPS));
  return [
    '',
    violation.kind.toUpperCase(),
    ...labelled('Harm', harm),
    ...labelled('Expected', expected),
    ...labelled('Observed', observed),
    ...labelled(
      'Timeline',
      steps.map(({ atMs, text }) => `${String(atMs).padStart(7)} ms  ${text}`).join('\n'),
    ),
    ...labelled('Fix', fix),
  ];
}

async function judge(file: string, overrides: Partial<Terms>): Promise<void> {
  const { loadHistory } = await import('../history/history-file');
  const { header, entries } = await loadHistory(file);
  const { violations, doubts, totals, complete } = checkHistory(entries, { ...header.terms, ...overrides });
  let verdict = { exitCode: 0, text: 'no anomaly' };
  if (violations.length > 0)
    verdict = { exitCode: 1, text: `FAILED\n${labelled('Rerun', header.rerun).join('\n')}` };
  else if (doubts.length > 0)
    verdict = { exitCode: 2, text: 'none, since a stall of the machine may have caused its duplicates' };
  else if (!complete)
    verdict = {
      exitCode: 2,
      text: 'none, since the history ends before its deadline, or a transaction has no end by then',
    };
  else if (totals.committed === 0) verdict = { exitCode: 2, text: 'none, since no event was committed' };
  const lines = [
    `${header.subject}, ${header.check}, seed ${header.seed}`,
    describeTotals(totals),
    ...violations.flatMap((violation) => violationLines(entries, violation)),
    '',
    `Verdict: ${verdict.text}`,
  ];
  console.log(logText(lines.join('\n')));
  process.exitCode = verdict.exitCode;
}

export function addJudgeCommand(program: Command): void {
  program
    .command('judge')
    .description('judge a saved black-box history again, under its own promises or others')
    .argument('<history>', 'a file from the histories folder of a report')
    .addOption(new Option('--ordering <scope>', 'the order to hold it to').choices(ORDERINGS))
    .option('--order-within-transaction', "hold it to the order of each transaction's events too")
    .option('--no-order-within-transaction', 'do not')
    .addOption(
      new Option('--poison <policy>', 'what a poison message may hold back').choices(POISON_POLICIES),
    )
    .option('--max-deliveries <number>', 'how often one event may arrive', wholeNumber(1, 1_000_000))
    .option('--duplicate-budget', 'allow only the duplicates that its faults account for')
    .addHelpText('after', '\nExit codes: 0 no anomaly; 1 an anomaly; 2 no verdict.')
    .action((file: string, overrides: Partial<Terms>) =>
      judge(file, overrides).catch((error: unknown) => {
        throw error instanceof InvalidHistory ? new SetupError(error.message) : error;
      }),
    );
}
