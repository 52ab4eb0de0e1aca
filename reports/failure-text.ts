import { abridged } from './abridged';
import { causesOf, HARM_SENTENCES } from './causes';
import { logExcerpt } from './log-excerpt';
import type { Cause, CheckResult, Finding, Status, TimelineEntry } from './model';
import { oneLine } from './plain-text';
import { atMost, harmsIn, place, statusWord, worstFirst } from './wording';

const MAX_FINDINGS = 50;
const MAX_LISTED = 20;
const LINE_WIDTH = 100;

/** Shortens the parts that have no bound, so that a writer with little room still shows the timeline and the fix. */
type Clip = (text: string) => string;

/** `  Label     text`, with further lines under the text. Nothing when there is no text. */
export function labelled(label: string, text: string | undefined): string[] {
  if (!text) return [];
  return text.split('\n').map((line, index) => `  ${(index ? '' : label).padEnd(10)}${line}`.trimEnd());
}

function timelineText(timeline: readonly TimelineEntry[]): string {
  const steps = abridged(timeline).map((step) => (typeof step === 'number' ? '…' : oneLine(step.text, 120)));
  return steps.reduce((text, step) => {
    if (!text) return step;
    const width = text.length - text.lastIndexOf('\n') + step.length;
    return `${text}${width > LINE_WIDTH ? '\n' : ' '}→ ${step}`;
  }, '');
}

function findingText(finding: Finding, commonFix: string): string {
  return [
    ...labelled('Harm', finding.harm),
    ...labelled('Expected', finding.expected),
    ...labelled('Observed', finding.observed),
    ...labelled('At', finding.location && place(finding.location)),
    ...labelled('Stack', finding.exception?.stack),
    ...labelled('Chain', finding.chain?.join('\n→ ')),
    ...labelled('Waived', finding.waived),
    ...labelled('Fix', finding.fix === commonFix ? undefined : finding.fix),
  ].join('\n');
}

/** The faults that struck, each once. A timeline that was cut down to its witnesses may lack them. */
export function struckText({ faults = [], sweep }: CheckResult): string {
  // A sweep's are in its grid, and nearly all did no harm.
  if (sweep) return '';
  const struck = faults.filter(({ strikes }) => strikes > 0).map(({ text }) => oneLine(text, 120));
  return atMost(MAX_LISTED, [...new Set(struck)]).join('\n');
}

/** A fix for a harm names its mechanism. Where one check alone met it, that check's remedy says more. */
export const remedyBeside = ({ harm, checks, fix }: Cause, { remedy }: CheckResult): string | undefined =>
  harm && checks.length === 1 && fix !== remedy ? remedy : undefined;

/** Everything about a check that did not pass, with its status and id on the first line. */
export function failureText(check: CheckResult, cause?: Cause, clip: Clip = (text) => text): string {
  const open = check.findings.filter(({ waived }) => check.status === 'waived' || waived === undefined);
  const shown = worstFirst(open).slice(0, MAX_FINDINGS);
  const fix = (cause ?? causesOf([check])[0])?.fix ?? check.remedy;
  const hidden = check.findings.length - shown.length;
  const waived = check.findings.length - open.length;
  const log = check.logTail && logExcerpt(check.logTail.trimEnd().split('\n')).replace(/^/gm, '| ');
  return [
    `${statusWord(check.status).toUpperCase()} ${check.id}`,
    `  ${check.rule}`,
    ...(check.story ?? []).map((line) => `  ${line}`),
    ...labelled('Reason', check.status === 'waived' ? undefined : check.reason),
    ...(shown.length > 0 ? [clip(shown.map((finding) => findingText(finding, fix)).join('\n\n'))] : []),
    ...labelled(
      'More',
      hidden ? `${hidden} more in report.json${waived ? `, ${waived} of them waived` : ''}` : '',
    ),
    ...labelled('Struck', struckText(check)),
    ...labelled('Timeline', check.sweep && check.story ? '' : timelineText(check.timeline)),
    ...labelled('Log', log && clip(log)),
    ...labelled('Fix', check.findings.length > 0 ? fix : undefined),
    ...labelled('Remedy', cause && remedyBeside(cause, check)),
    ...labelled('Rerun', check.rerun),
  ].join('\n');
}

/** A check's other harms, which go under this cause and must not vanish there. */
export function alsoText({ harm }: Cause, check: CheckResult): string {
  const others = harmsIn(check.findings).filter((other) => other !== harm);
  return others.length > 0 ? ` (also ${others.join(', ')})` : '';
}

/** One line for each cause. */
export function causeLines(causes: readonly Cause[]): string[] {
  return causes.map(({ harm, status, summary, checks }, index) => {
    const where = checks.length > 1 ? `${checks.length} checks` : checks.join();
    return `${index + 1}. ${harm ? `${harm.toUpperCase()}, ` : ''}${status} in ${where}. ${summary}`;
  });
}

/** Each cause in full, once: the check that shows it best, and the names of the others. */
export function causeTexts(checks: readonly CheckResult[], clip?: Clip): { status: Status; text: string }[] {
  return causesOf(checks).flatMap((cause, index, all) => {
    const { harm, status, fix, evidence } = cause;
    const explained = checks.filter(({ id }) => cause.checks.includes(id));
    const check = explained.find(({ id }) => id === evidence.check);
    if (!check) return [];
    const findings = check.findings.filter(
      (one) =>
        (status !== 'waived' || one.waived !== undefined) &&
        (!harm || one.harm !== harm || one.exception !== undefined || (one.fix ?? fix) === fix),
    );
    const others = explained.filter((one) => one !== check).map((one) => one.id + alsoText(cause, one));
    const lines = [
      `Cause ${index + 1} of ${all.length}${harm ? `: ${harm.toUpperCase()}. ${HARM_SENTENCES[harm]}.` : ''}`,
      failureText({ ...check, status, findings }, cause, clip),
      ...labelled('Also in', atMost(MAX_LISTED, others).join('\n')),
    ];
    return { status, text: lines.join('\n') };
  });
}
