import type { Command } from 'commander';
import { labelled } from '../../reports/failure-text';
import { didYouMean } from '../support/did-you-mean';
import { loadConfig } from '../config/load-config';
import { SetupError, type CheckDescription } from '../harness/check';
import { planRun } from '../runner/plan';
import { idMatcher } from '../runner/selection';
import { BASELINE_CHECK } from '../runner/stale-entries';
import { SUITES } from '../suites';

interface Entry extends CheckDescription {
  /** The config key that brings the check. */
  suite: string;
}

function entry({ id, level, rule, remedy, r0 }: CheckDescription, suite: string): Entry {
  return { id, level, rule, remedy, r0, suite };
}

const CATALOGUE = SUITES.flatMap(({ key, catalogue }) => catalogue.map((check) => entry(check, key)));

async function configured(file: string): Promise<Entry[]> {
  const { config, project } = await loadConfig(file);
  const { checks } = planRun(config, project, SUITES);
  return checks.map(({ id, check, suite }) => ({ ...entry(check, suite.key), id }));
}

function noSuchCheck(typed: string, entries: Entry[]): SetupError {
  const ids = entries.map(({ id }) => id);
  return new SetupError(
    `No check matches "${typed}".${didYouMean(typed, ids)} See "outbox-conformance list".`,
  );
}

function effectOf({ level, r0 }: CheckDescription): string {
  if (level === 'required') return 'A failure fails the run.';
  if (level === 'hardening') return 'A failure warns under the r0 profile, and fails the run under strict.';
  if (r0 === undefined) return 'The value is recorded, and gates only once a baseline pins it.';
  return `R0 pins "${r0}". Another value is a drift, and fails the run until the baseline accepts it.`;
}

function explanation(check: Entry): string {
  return [
    check.id,
    `  ${check.rule}`,
    ...labelled('Level', `${check.level}. ${effectOf(check)}`),
    ...labelled('Config', `the "${check.suite}" key`),
    ...labelled('Fix', check.remedy),
    ...labelled('Run', check.id === BASELINE_CHECK.id ? '' : `outbox-conformance run --only ${check.id}`),
  ].join('\n');
}

/** A report may put a subject's name inside an id, as in `adapter/orders/awaits-ack`. */
function withoutSubject(id: string): string[] {
  const steps = id.split('/');
  return steps.map((_, index) => steps.toSpliced(index, 1).join('/'));
}

export function addCatalogueCommands(program: Command): void {
  program
    .command('list')
    .description('list the checks')
    .argument('[glob]', 'only the checks whose id matches', '*')
    .option('--config <file>', 'only the checks that this config runs')
    .option('--json', 'print JSON')
    .action(async (glob: string, flags: { config?: string; json?: boolean }) => {
      const all = flags.config === undefined ? CATALOGUE : await configured(flags.config);
      const matches = idMatcher(glob);
      const entries = all.filter(({ id }) => matches(id));
      if (entries.length === 0) throw noSuchCheck(glob, all);
      const width = Math.max(...entries.map(({ id }) => id.length));
      const lines = entries.map(({ id, level, rule }) => `${id.padEnd(width)}  ${level.padEnd(9)}  ${rule}`);
      console.log(flags.json ? JSON.stringify(entries, null, 2) : lines.join('\n'));
    });

  program
    .command('explain')
    .description("show a check's rule, level and fix")
    .argument('<id>', 'a check id, or a glob')
    .action((typed: string) => {
      const all = [...CATALOGUE, entry(BASELINE_CHECK, 'baseline')];
      const matches = idMatcher(typed);
      const direct = all.filter(({ id }) => matches(id));
      const entries = direct.length > 0 ? direct : all.filter(({ id }) => withoutSubject(typed).includes(id));
      if (entries.length === 0) throw noSuchCheck(typed, all);
      console.log(entries.map(explanation).join('\n\n'));
    });
}
