import { configSchema, type CommonConfig } from '../config/config-schema';
import { demandSchema } from '../config/schema-errors';
import { SetupError, type Check } from '../harness/check';
import type { Project, Subject, Suite } from '../harness/suite';
import { refuseWindows } from '../support/platform';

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
  readonly namedSuites: readonly Suite[];
  /** Suites that the config does not name. */
  readonly absentSuites: readonly Suite[];
}

/** Validates the config and lists its checks. Starts nothing. */
export function planRun(config: unknown, project: Project, suites: readonly Suite[]): Plan {
  refuseWindows();
  demandSchema(configSchema(suites), config, project.configFile);
  const values = config as CommonConfig & Record<string, unknown>;
  const named = suites.filter((suite) => values[suite.key] !== undefined);
  const checks = named.flatMap((suite) =>
    suite.subjects(values[suite.key], project, values).flatMap((subject) =>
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
  const absentSuites = suites.filter((suite) => !named.includes(suite));
  return { config: values, checks, namedSuites: named, absentSuites };
}
