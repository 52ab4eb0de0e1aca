import { failureTexts } from '../failure-text';
import { markdownBlock, markdownTable, markdownText } from '../markdown-text';
import type { RunReport } from '../model';
import { oneLine, plainCopy } from '../plain-text';
import {
  certifiedOn,
  duration,
  evidence,
  gates,
  gist,
  headline,
  STATUSES,
  statusWord,
  tallyText,
} from '../wording';

// GitHub drops a summary of more than 1 MiB, whole.
const MAX_BLOCKS = 20;
const MAX_BLOCK_LENGTH = 6000;

const clipped = (text: string): string =>
  markdownBlock(
    text.length > MAX_BLOCK_LENGTH ? `${Array.from(text).slice(0, MAX_BLOCK_LENGTH).join('')}…` : text,
  );
const cells = (...texts: string[]): string[] => texts.map((text) => markdownText(oneLine(text, 300)));
const section = (title: string, body: string): string => body && `### ${title}\n\n${body}`;

/** The job summary, in GitHub-flavoured Markdown. */
export function summaryMarkdown(raw: RunReport): string {
  const report = plainCopy(raw);
  const { checks, certificates, unsupportedClaims } = report;
  const open = STATUSES.flatMap((status) =>
    checks.filter((check) => check.status === status && status !== 'passed'),
  );
  const openRows = open.map((check) => cells(statusWord(check.status), check.id, gist(check)));
  const traitRows = checks.flatMap(({ id, trait }) =>
    trait ? [cells(id, trait.observed, trait.r0 ?? 'open', trait.pinned ?? 'none')] : [],
  );
  const certificateRows = certificates.map((one) =>
    cells(one.adapter, certifiedOn(one), one.certified ? 'certified' : 'not certified'),
  );
  const parts = [
    `## ${report.suite.name}: ${headline(report)}`,
    `${tallyText(checks)}, in ${duration(report.durationMs)}.`,
    section('Problems of the run', report.problems.slice(0, MAX_BLOCKS).map(clipped).join('\n\n')),
    section('Checks that did not pass', markdownTable(['Status', 'Check', 'Why'], openRows)),
    ...failureTexts(checks.filter(gates))
      .slice(0, MAX_BLOCKS)
      .map(({ text }) => clipped(text)),
    section('Traits', markdownTable(['Trait', 'Observed', 'R0', 'Pinned'], traitRows)),
    section('Certificates', markdownTable(['Adapter', 'Broker', 'Result'], certificateRows)),
    section(
      'Limits of this result',
      unsupportedClaims.map(({ text }) => `- ${markdownText(text)}`).join('\n'),
    ),
    section(
      'Evidence',
      evidence(report)
        .map(([label, text]) => `- ${label}: ${markdownText(text)}`)
        .join('\n'),
    ),
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
