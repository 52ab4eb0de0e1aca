import type { CheckResult, Finding, Status, TimelineEntry } from './model';
import { oneLine } from './plain-text';
import { exceptionKey } from './shared-exceptions';
import { groupBy, place, statusWord } from './wording';

const MAX_FINDINGS = 50;
const MAX_STEPS = 16;
const MAX_LOG_LINES = 20;
const LINE_WIDTH = 100;

/** `  Label     text`, with further lines under the text. Nothing when there is no text. */
export function labelled(label: string, text: string | undefined): string[] {
  if (!text) return [];
  return text.split('\n').map((line, index) => `  ${(index ? '' : label).padEnd(10)}${line}`.trimEnd());
}

/** The last steps, and any fault before them. */
function timelineText(timeline: readonly TimelineEntry[]): string {
  const firstShown = timeline.length - MAX_STEPS;
  const faults = timeline.filter(({ kind }, index) => kind === 'fault' && index < firstShown).slice(-4);
  const steps = timeline
    .map((entry, index) => (index >= firstShown || faults.includes(entry) ? oneLine(entry.text, 120) : '…'))
    .filter((step, index, all) => step !== '…' || all[index - 1] !== '…');
  return steps.reduce((text, step) => {
    if (!text) return step;
    const width = text.length - text.lastIndexOf('\n') + step.length;
    return `${text}${width > LINE_WIDTH ? '\n' : ' '}→ ${step}`;
  }, '');
}

function findingLines(finding: Finding, ownFix: boolean): string[] {
  return [
    ...labelled('Expected', finding.expected),
    ...labelled('Observed', finding.observed),
    ...labelled('At', finding.location && place(finding.location)),
    ...labelled('Stack', finding.exception?.stack),
    ...labelled('Chain', finding.chain?.join('\n→ ')),
    ...labelled('Waived', finding.waived),
    ...labelled('Fix', ownFix ? finding.fix : undefined),
  ];
}

/** Everything about a check that did not pass, with its status and id on the first line. */
export function failureText(check: CheckResult): string {
  const open = check.findings.filter(({ waived }) => check.status === 'waived' || waived === undefined);
  const shown = open.slice(0, MAX_FINDINGS);
  const fixes = new Set(shown.map(({ fix }) => fix ?? check.remedy));
  const ownFixes = fixes.size > 1;
  const hidden = check.findings.length - shown.length;
  const waived = check.findings.length - open.length;
  const log = check.logTail?.trimEnd().split('\n').slice(-MAX_LOG_LINES);
  return [
    `${statusWord(check.status).toUpperCase()} ${check.id}`,
    `  ${check.rule}`,
    ...labelled('Reason', check.status === 'not-run' ? check.reason : undefined),
    ...shown.flatMap((finding, index) => [...(index ? [''] : []), ...findingLines(finding, ownFixes)]),
    ...labelled(
      'More',
      hidden ? `${hidden} more in report.json${waived ? `, ${waived} of them waived` : ''}` : '',
    ),
    ...labelled('Timeline', timelineText(check.timeline)),
    ...labelled('Log', log?.map((line) => `| ${line.length > 400 ? oneLine(line, 400) : line}`).join('\n')),
    ...labelled('Fix', ownFixes ? check.remedy : [...fixes][0]),
    ...labelled('Rerun', check.rerun),
  ].join('\n');
}

/** One text for each check, and one for all the checks that the same exception fails. */
export function failureTexts(checks: readonly CheckResult[]): { status: Status; text: string }[] {
  return groupBy(checks, (check) => exceptionKey(check) ?? check.id).flatMap(([, [first, ...others]]) => {
    if (!first) return [];
    const also = labelled('Also in', others.map(({ id }) => id).join('\n'));
    return { status: first.status, text: [failureText(first), ...also].join('\n') };
  });
}
