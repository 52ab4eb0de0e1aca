import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A page under docs/ or, as in `protocol.md#Adapters`, its section with that second-level heading. */
export function docPage(page: string): string {
  const [file, heading] = page.split('#');
  const text = readFileSync(join(__dirname, '../docs', file), 'utf8');
  if (!heading) return text;
  const section = text.split(/^## /m).find((each) => each.startsWith(`${heading}\n`));
  if (!section) throw new Error(`docs/${file} has no section "${heading}".`);
  return section;
}

/** The fenced blocks of one language in a page or section. */
export function docBlocks(page: string, language: string): string[] {
  const fences = new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\`$`, 'gms');
  return [...docPage(page).matchAll(fences)].map((match) => match[1]);
}
