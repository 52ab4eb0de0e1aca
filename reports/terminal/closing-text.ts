import { failureText, failureTexts, labelled } from '../failure-text';
import type { Certificate, CheckResult, RunReport } from '../model';
import { logText, oneLine, plainCopy } from '../plain-text';
import { certifiedOn, duration, evidence, gates, groupBy, headline, tallyText } from '../wording';
import type { Palette } from './screen';

/** Makes the lines safe for a log, then colours the first. */
function block(lines: string, colour: (text: string) => string): string {
  return logText(lines).replace(/^.*/, colour);
}

function notRunText([reason, checks]: [string, CheckResult[]]): string {
  const [first] = checks;
  if (first && checks.length === 1) return failureText(first);
  const ids = checks.slice(0, 5).map(({ id }) => id);
  const more = checks.length > ids.length ? [`and ${checks.length - ids.length} more`] : [];
  const lines = [...labelled('Reason', reason), ...labelled('Checks', [...ids, ...more].join('\n'))];
  return [`NOT RUN ${checks.length} checks`, ...lines].join('\n');
}

function certificateText(certificate: Certificate): string {
  const { adapter, certified, unproven } = certificate;
  return [
    `${certified ? 'CERTIFIED' : 'NOT CERTIFIED'} ${adapter} on ${certifiedOn(certificate)}`,
    ...labelled('Unproven', unproven.map(({ id }) => id).join(', ')),
  ].join('\n');
}

/** What follows the progress lines: warnings first, so that what gates is nearest the verdict. */
export function detailsText(raw: RunReport, palette: Palette): string {
  const { checks, certificates } = plainCopy(raw);
  const notRun = checks.filter(({ status }) => status === 'not-run');
  const inFull = (selected: CheckResult[]): string[] =>
    failureTexts(selected).map(({ status, text }) => block(text, palette[status]));
  return [
    ...certificates.map((one) =>
      block(certificateText(one), one.certified ? palette.passed : palette.warned),
    ),
    ...inFull(checks.filter(({ status }) => status === 'warned')),
    ...groupBy(notRun, ({ reason = '' }) => reason).map((group) =>
      block(notRunText(group), palette['not-run']),
    ),
    ...inFull(checks.filter(gates)),
  ]
    .map((text) => `\n${text}\n`)
    .join('');
}

export function problemsText({ problems }: RunReport, palette: Palette): string {
  return problems.map((problem) => `\n${palette.failed('ERROR')} ${logText(problem)}\n`).join('');
}

export function verdictText(report: RunReport, palette: Palette, reportsIn?: string): string {
  const clean = report.verdict === 'passed' && !report.incomplete;
  const colour = clean ? palette.passed : report.verdict === 'failed' ? palette.failed : palette.warned;
  const unexcused = report.exitCode === 2 && report.problems.length === 0;
  const limits = report.checks.length > 0 ? report.unsupportedClaims : [];
  const lines = [
    ...labelled('Limits', limits.map(({ text }) => oneLine(text, 200)).join('\n')),
    ...evidence(report).flatMap(([label, text]) => (label === 'Subject' ? [] : labelled(label, text))),
    ...labelled('Reports', reportsIn),
    ...labelled(
      'Hint',
      unexcused ? 'A check that did not run is no pass. --allow-incomplete excuses it.' : '',
    ),
  ];
  const verdict = `Verdict: ${headline(report)} (${tallyText(report.checks)}; ${duration(report.durationMs)})`;
  return `\n${logText(lines.join('\n'))}\n\n${palette.bold(colour(verdict))}\n`;
}
