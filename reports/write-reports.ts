import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gitlabCodeQuality, type Folders } from './ci/annotations';
import { summaryMarkdown } from './ci/summary';
import { htmlPage } from './html/page';
import { reportJson } from './json';
import { junitXml } from './junit';
import type { RunReport } from './model';

const WRITERS: Record<string, (report: RunReport, folders: Folders) => string> = {
  'report.json': reportJson,
  'junit.xml': junitXml,
  'index.html': htmlPage,
  'summary.md': summaryMarkdown,
  'code-quality.json': gitlabCodeQuality,
};

/** Synchronous, so that it can run as the process exits. Earlier reports go first, in case a write fails. */
export function writeReports(
  report: RunReport,
  directory: string,
  folders: Folders = { project: '.', checkout: '.' },
): void {
  mkdirSync(directory, { recursive: true });
  for (const name of Object.keys(WRITERS)) rmSync(path.join(directory, name), { force: true });
  for (const [name, render] of Object.entries(WRITERS))
    writeFileSync(path.join(directory, name), render(report, folders));
}
