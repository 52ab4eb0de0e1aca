import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gitlabCodeQuality, type Folders } from './ci/annotations';
import { summaryMarkdown } from './ci/summary';
import { htmlPage } from './html/page';
import { reportJson } from './json';
import { plainCopy } from './plain-text';
import { junitXml } from './junit';
import type { RunReport } from './model';
import { foreignFilesText, isForeign, removeOtherHistories } from './own-files';

interface Writer {
  render(report: RunReport, folders: Folders): string;
  /** Matches the file of an earlier run, or a stub that holds nothing to lose. */
  mark: RegExp;
}

const WRITERS: Record<string, Writer> = {
  'report.json': {
    render: reportJson,
    mark: /"suite":\s*\{\s*"name":\s*"outbox-conformance"|^\{\s*"verdict":\s*"\w+"\s*\}\s*$/,
  },
  'junit.xml': { render: junitXml, mark: /<testsuites\s+name="outbox-conformance: |^<testsuites\/>\s*$/ },
  'index.html': { render: htmlPage, mark: /<title>[^<]* · outbox-conformance<\/title>/ },
  'summary.md': { render: summaryMarkdown, mark: /^## outbox-conformance: / },
  'code-quality.json': {
    render: gitlabCodeQuality,
    mark: /^\[\s*(\]|\{\s*"check_name":\s*"[^"]+",\s*"description":\s*"Expected: )/,
  },
};

/**
 * Synchronous, so that it can run as the process exits. Earlier reports go first, and where a write fails, as on a
 * full disk, none is left: one that was written already, or in part, might say passed.
 * Throws, and writes nothing, where a file that is no report would be overwritten.
 */
export function writeReports(
  report: RunReport,
  directory: string,
  folders: Folders = { project: '.', checkout: '.' },
): void {
  mkdirSync(directory, { recursive: true });
  const foreign: string[] = [];
  for (const [name, { mark }] of Object.entries(WRITERS)) {
    if (isForeign(path.join(directory, name), mark)) foreign.push(name);
    else rmSync(path.join(directory, name), { force: true });
  }
  removeOtherHistories(directory, report);
  const plain = plainCopy(report);
  if (foreign.length > 0) throw new Error(foreignFilesText(foreign));
  try {
    for (const [name, writer] of Object.entries(WRITERS))
      writeFileSync(path.join(directory, name), writer.render(plain, folders));
  } catch (error) {
    for (const name of Object.keys(WRITERS)) rmSync(path.join(directory, name), { force: true });
    throw error;
  }
}
