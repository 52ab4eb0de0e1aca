import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export const docPage = (page: string) => readFileSync(join(__dirname, '../docs', page), 'utf8');

/** The fenced blocks of one language in a page under docs/. */
export function docBlocks(page: string, language: string): string[] {
  const fences = new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\`$`, 'gms');
  return [...docPage(page).matchAll(fences)].map((match) => match[1]);
}
