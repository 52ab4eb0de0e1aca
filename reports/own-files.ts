import { closeSync, cpSync, existsSync, openSync, readdirSync, readSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import type { RunReport } from './model';

const OPENING_BYTES = 4096;
export const HISTORY_MARK = /"format":\s*"outbox-conformance\/history"/;

function opening(file: string): string {
  const bytes = Buffer.alloc(OPENING_BYTES);
  const descriptor = openSync(file, 'r');
  try {
    return bytes.toString('utf8', 0, readSync(descriptor, bytes));
  } finally {
    closeSync(descriptor);
  }
}

/** Whether writing `file` would destroy something that no run wrote. `mark` is how ours begin. */
export function isForeign(file: string, mark: RegExp): boolean {
  const stats = statSync(file, { throwIfNoEntry: false });
  return stats !== undefined && !(stats.isFile() && (stats.size === 0 || mark.test(opening(file))));
}

export function foreignFilesText(names: readonly string[]): string {
  return `${names.join(' and ')} would be overwritten, and no run wrote ${names.length > 1 ? 'them' : 'it'}. Name another folder.`;
}

/** The histories that runs saved under `directory`, but for renamed ones, and whether each is of this report's run. */
function histories(directory: string, { seed, checks }: RunReport): { file: string; current: boolean }[] {
  const folder = path.join(directory, 'histories');
  if (!existsSync(folder) || !statSync(folder).isDirectory()) return [];
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    const header = entry.isFile() && entry.name.endsWith('.jsonl') ? opening(file) : '';
    const [, check = '', itsSeed] = /"check":"([^"]+)","seed":(\d+)/.exec(header) ?? [];
    const ours = HISTORY_MARK.test(header) && entry.name === `${path.basename(check)}.jsonl`;
    return ours ? [{ file, current: Number(itsSeed) === seed && checks.some(({ id }) => id === check) }] : [];
  });
}

/** Removes the histories that other runs saved, and keeps any other file, a renamed history included. */
export function removeOtherHistories(directory: string, report: RunReport): void {
  for (const { file, current } of histories(directory, report)) if (!current) rmSync(file);
}

/** Copies the histories of a report from its folder to another report's. */
export function copyHistories(report: RunReport, from: string, to: string): void {
  for (const { file } of histories(from, report).filter(({ current }) => current)) {
    const copy = path.join(to, 'histories', path.basename(file));
    if (isForeign(copy, HISTORY_MARK)) throw new Error(foreignFilesText([copy]));
    cpSync(file, copy);
  }
}
