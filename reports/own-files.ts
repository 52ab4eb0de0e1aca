import { closeSync, existsSync, openSync, readdirSync, readSync, rmSync, statSync } from 'node:fs';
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

/** Removes the histories that other runs saved, and keeps any other file, a renamed history included. */
export function removeOtherHistories(directory: string, { seed, checks }: RunReport): void {
  const folder = path.join(directory, 'histories');
  if (!existsSync(folder) || !statSync(folder).isDirectory()) return;
  for (const entry of readdirSync(folder, { withFileTypes: true }).filter((each) => each.isFile())) {
    const file = path.join(folder, entry.name);
    const header = entry.name.endsWith('.jsonl') ? opening(file) : '';
    const [, check = '', itsSeed] = /"check":"([^"]+)","seed":(\d+)/.exec(header) ?? [];
    const ours = HISTORY_MARK.test(header) && entry.name === `${path.basename(check)}.jsonl`;
    const current = Number(itsSeed) === seed && checks.some(({ id }) => id === check);
    if (ours && !current) rmSync(file);
  }
}
