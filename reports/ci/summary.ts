import { causeTexts } from '../failure-text';
import { markdownBlock, markdownTable, markdownText } from '../markdown-text';
import type { RunReport } from '../model';
import { oneLine, plainCopy } from '../plain-text';
import {
  atMost,
  certifiedOn,
  duration,
  evidence,
  gist,
  headline,
  limitLines,
  STANDING_LIMITS,
  STATUSES,
  statusWord,
  tallyText,
} from '../wording';

// GitHub drops a summary of more than 1 MiB, whole.
const MAX_BLOCKS = 20;
const MAX_BLOCK_LENGTH = 12_000;
const MAX_PART_LENGTH = 2500;

const clip = (text: string, length = MAX_PART_LENGTH): string =>
  text.length > length ? `${Array.from(text).slice(0, length).join('')}…` : text;
const clipped = (text: string): string => markdownBlock(clip(text, MAX_BLOCK_LENGTH));
const cells = (...texts: string[]): string[] => texts.map((text) => markdownText(oneLine(text, 300)));
const section = (title: string, body: string): string => body && `### ${title}\n\n${body}`;

/** The job summary, in GitHub-flavoured Markdown. */
export function summaryMarkdown(raw: RunReport): string {
  const report = plainCopy(raw);
  const { checks, certificates } = report;
  const causes = causeTexts(checks, clip).map(({ text }) => clipped(text));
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
    section('Causes', atMost(MAX_BLOCKS, causes).join('\n\n')),
    section('Checks that did not pass', markdownTable(['Status', 'Check', 'Why'], openRows)),
    section('Traits', markdownTable(['Trait', 'Observed', 'R0', 'Pinned'], traitRows)),
    section('Certificates', markdownTable(['Adapter', 'Broker', 'Result'], certificateRows)),
    section(
      'Limits of this result',
      [...limitLines(report), STANDING_LIMITS].map((text) => `- ${markdownText(text)}`).join('\n'),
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
