import { causesOf } from '../causes';
import { causeLines, causeTexts, failureText, labelled } from '../failure-text';
import type { Certificate, CheckResult, RunReport } from '../model';
import { logText, oneLine, plainCopy } from '../plain-text';
import {
  atMost,
  certifiedOn,
  duration,
  evidence,
  groupBy,
  headline,
  limitLines,
  STANDING_LIMITS,
  tallyText,
  tone,
} from '../wording';
import type { Palette } from './screen';

/** Makes the lines safe for a log, then colours the first. */
function block(lines: string, colour: (text: string) => string): string {
  return logText(lines).replace(/^.*/, colour);
}

function notRunText([reason, checks]: [string, CheckResult[]]): string {
  const [first] = checks;
  if (first && checks.length === 1) return failureText(first);
  const ids = checks.map(({ id }) => id);
  const lines = [...labelled('Reason', reason), ...labelled('Checks', atMost(5, ids).join('\n'))];
  return [`NOT RUN ${checks.length} checks`, ...lines].join('\n');
}

function certificateText(certificate: Certificate): string {
  const { adapter, certified, unproven } = certificate;
  return [
    `${certified ? 'CERTIFIED' : 'NOT CERTIFIED'} ${adapter} on ${certifiedOn(certificate)}`,
    ...labelled('Unproven', unproven.map(({ id }) => id).join(', ')),
  ].join('\n');
}

/** What follows the progress lines: the causes, what did not run, and the certificates. */
export function detailsText(raw: RunReport, palette: Palette): string {
  const { checks, certificates } = plainCopy(raw);
  const notRun = checks.filter(({ status }) => status === 'not-run');
  return [
    ...causeTexts(checks).map(({ status, text }) => block(text, palette[status])),
    ...groupBy(notRun, ({ reason = '' }) => reason).map((group) =>
      block(notRunText(group), palette['not-run']),
    ),
    ...certificates.map((one) =>
      block(certificateText(one), one.certified ? palette.passed : palette.warned),
    ),
  ]
    .map((text) => `\n${text}\n`)
    .join('');
}

export function problemsText({ problems }: RunReport, palette: Palette): string {
  return problems.map((problem) => `\n${palette.failed('ERROR')} ${logText(problem)}\n`).join('');
}

export function verdictText(report: RunReport, palette: Palette, reportsIn?: string): string {
  const onlyIncomplete = report.exitCode === 2 && report.problems.length === 0;
  const limits = report.checks.length > 0 ? [...limitLines(report), STANDING_LIMITS] : [];
  // The worst cause may have scrolled away by now.
  const causes = causesOf(report.checks);
  const recap = causes.length > 1 ? atMost(10, causeLines(causes)) : [];
  const lines = [
    ...labelled('Causes', recap.map((line) => oneLine(line, 160)).join('\n')),
    ...labelled('Limits', limits.map((text) => oneLine(text, 300)).join('\n')),
    ...evidence(report).flatMap(([label, text]) => (label === 'Subject' ? [] : labelled(label, text))),
    ...labelled('Reports', reportsIn),
    ...labelled(
      'Hint',
      onlyIncomplete
        ? 'A check that did not run is no pass. --allow-incomplete lets the run pass without it.'
        : '',
    ),
  ];
  const verdict = `Verdict: ${headline(report)} (${tallyText(report.checks)}; ${duration(report.durationMs)})`;
  return `\n${logText(lines.join('\n'))}\n\n${palette.bold(palette[tone(report)](verdict))}\n`;
}
