import path from 'node:path';
import type { Claim, Finding } from '../../reports/model';
import type { Baseline, Waiver } from './baseline';
import type { Plan, PlannedCheck } from './plan';
import { idleEntries, unknownEntries } from './stale-entries';

/** What the end of a run needs to know of its config, selection and baseline. It is JSON, and the same in all parts. */
export interface Outline {
  /** Each subject that has a selected check, with the key of its suite and the ids of those checks. */
  readonly subjects: readonly { suite: string; kind: string; name: string; checks: string[] }[];
  /** How many checks the config has, selected or not. */
  readonly planned: number;
  readonly absentSuites: readonly string[];
  readonly baseline: { name: string; waivers: Waiver[]; unknown: Finding[]; idle: Claim[] };
  readonly rerun: string;
}

export function outlineOf(plan: Plan, selected: readonly PlannedCheck[], baseline: Baseline, file: string) {
  const subjects = [...new Map(selected.map(({ subject, suite }) => [subject, suite.key]))];
  return {
    subjects: subjects.map(([subject, suite]) => {
      const checks = selected.filter((one) => one.subject === subject).map(({ id }) => id);
      return { suite, kind: subject.kind, name: subject.name, checks };
    }),
    planned: plan.checks.length,
    absentSuites: plan.absentSuites.map(({ key }) => key),
    baseline: {
      name: path.basename(file),
      waivers: baseline.waived ?? [],
      unknown: unknownEntries(baseline, plan),
      idle: idleEntries(baseline, plan),
    },
  };
}

export const selectedIds = ({ subjects }: Outline): string[] => subjects.flatMap(({ checks }) => checks);

/** Sorts by the order of `ids`. What they do not name comes first, as it was. */
export function inOrder<Item extends { id: string }>(ids: readonly string[], items: readonly Item[]): Item[] {
  return items.toSorted((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
}
