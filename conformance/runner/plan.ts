import picomatch from 'picomatch';
import { configSchema, type CommonConfig } from '../config/config-schema';
import { didYouMean } from '../config/did-you-mean';
import { demandSchema } from '../config/schema-errors';
import { SetupError, type Check } from './check';
import type { Project, Subject, Suite } from './suite';

export interface PlannedCheck {
  /** The id in reports and baselines. */
  readonly id: string;
  readonly check: Check<unknown>;
  readonly subject: Subject;
  readonly suite: Suite;
}

export interface Plan {
  readonly config: CommonConfig;
  /** Every check of every subject that the config names, in catalogue order. */
  readonly checks: readonly PlannedCheck[];
  /** Suites that the config does not name. */
  readonly absentSuites: readonly Suite[];
}

/** Validates the config and lists its checks. Starts nothing. */
export function planRun(config: unknown, project: Project, suites: readonly Suite[]): Plan {
  demandSchema(configSchema(suites), config, project.configFile);
  const values = config as CommonConfig & Record<string, unknown>;
  const named = suites.filter((suite) => values[suite.key] !== undefined);
  const checks = named.flatMap((suite) =>
    suite
      .subjects(values[suite.key], project)
      .flatMap((subject) =>
        subject.checks.map((check) => ({
          id: subject.reportedId?.(check.id) ?? check.id,
          check,
          subject,
          suite,
        })),
      ),
  );
  if (checks.length === 0) {
    const keys = suites.map((suite) => suite.key).join(', ');
    throw new SetupError(`${project.configFile} names nothing to check. Add one of these keys: ${keys}.`);
  }
  const twice = checks.find(({ id }, index) => checks.findIndex((other) => other.id === id) !== index);
  if (twice)
    throw new SetupError(
      `${project.configFile}: two subjects would both report ${twice.id}. Give each its own name.`,
    );
  return { config: values, checks, absentSuites: suites.filter((suite) => !named.includes(suite)) };
}

/** A glob over ids, in which `*` crosses slashes. An id also selects everything beneath it. */
export function idMatcher(glob: string): (id: string) => boolean {
  const flat = (text: string): string => text.replaceAll('/', '\u001f');
  const matches = picomatch(flat(glob) || '\u001f', { dot: true });
  return (id) => id === glob || id.startsWith(glob.replace(/\/?$/, '/')) || matches(flat(id));
}

/** Each glob must select something: a typo beside a good glob would otherwise pass unseen. */
export function selectChecks(checks: readonly PlannedCheck[], only: readonly string[]): PlannedCheck[] {
  if (only.length === 0) return [...checks];
  const selected = new Set<PlannedCheck>();
  for (const glob of only) {
    const matches = idMatcher(glob);
    const found = checks.filter(({ id, check }) => matches(id) || matches(check.id));
    if (found.length === 0) {
      const ids = checks.map(({ id }) => id);
      throw new SetupError(
        `--only "${glob}" selects no check of this config.${didYouMean(glob, ids)} ` +
          'See "outbox-conformance list".',
      );
    }
    for (const planned of found) selected.add(planned);
  }
  return checks.filter((planned) => selected.has(planned));
}
