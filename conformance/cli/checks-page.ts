import { markdownTable } from '../../reports/markdown-text';
import type { Level } from '../../reports/model';
import type { CheckDescription } from '../harness/check';
import { BASELINE_CHECK } from '../runner/stale-entries';
import type { Suite } from '../harness/suite';

const LEVELS: Level[] = ['required', 'trait', 'hardening'];

/** Rules are our own text, so their code spans stay. Only what would break a table or become HTML is escaped. */
function cell(text: string): string {
  return text
    .replace(/`[^`]*`|[<*]/g, (match) => (match.length > 1 ? match : `\\${match}`))
    .replaceAll('|', '\\|')
    .replace(/\s+/g, ' ');
}

function checkTable(checks: readonly CheckDescription[]): string {
  const rows = checks.map(({ id, level, r0, rule, remedy }) => [
    `\`${id}\``,
    level === 'trait' ? `trait (${r0 === undefined ? 'left open' : `R0: \`${r0}\``})` : level,
    cell(rule),
    cell(remedy),
  ]);
  return markdownTable(['Check', 'Level', 'Rule', 'Fix'], rows);
}

/** `docs/checks.md`. */
export function checksPage(suites: readonly Suite[]): string {
  const overview = suites.map(({ title, key, catalogue }) => [
    title,
    `\`${key}\``,
    ...LEVELS.map((level) => String(catalogue.filter((check) => check.level === level).length)),
  ]);
  const parts = [
    '# Checks',
    '`npm run docs` generates this page from the checks. `outbox-conformance list` and `outbox-conformance explain ID` ' +
      'print the same on a terminal. [What a pass means](what-a-pass-means.md#levels) says how each level gates.',
    markdownTable(['Suite', 'Config key', 'Required', 'Trait', 'Hardening'], overview),
    ...suites.flatMap(({ title, catalogue }) => [`## ${title}`, checkTable(catalogue)]),
    '## Baseline',
    'This check is in a report only when it fails.',
    checkTable([BASELINE_CHECK]),
  ];
  return `${parts.join('\n\n')}\n`;
}
