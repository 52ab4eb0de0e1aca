import { ruleCatalogue, type RuleId } from './catalogue';
import { ArchitectureConfigError, type ArchitectureConfig } from './config';
import { Inspection } from './inspection';
import { formatLocation } from './project/places';
import type { Judgement, Violation } from './rule';

export interface ArchitectureOptions {
  /** What the config's paths are relative to. The working directory by default. */
  directory?: string;
  /** Every rule by default. */
  only?: readonly RuleId[];
}

export interface ArchitectureResult {
  /** The rules that apply. One with no violation has passed. */
  rules: ({ id: RuleId } & Judgement)[];
  leftOut: { id: RuleId; reason: string }[];
  violations: ({ rule: RuleId } & Violation)[];
}

/** Throws `ArchitectureConfigError` when the config does not fit the codebase. */
export function checkArchitecture(
  config: ArchitectureConfig,
  options: ArchitectureOptions = {},
): ArchitectureResult {
  const { directory = process.cwd(), only = ruleCatalogue.map(({ id }) => id) } = options;
  const unknown = only.find((id) => !ruleCatalogue.some((rule) => rule.id === id));
  if (unknown !== undefined) throw new ArchitectureConfigError(`There is no rule "${unknown}"`);
  const inspection = new Inspection(config, directory);
  const result: ArchitectureResult = { rules: [], leftOut: [], violations: [] };
  for (const id of only) {
    const reason = inspection.leftOut(id);
    if (reason === undefined) result.rules.push({ id, ...inspection.judge(id) });
    else result.leftOut.push({ id, reason });
  }
  if (result.rules.length === 0) {
    const reasons = result.leftOut.map(({ id, reason }) => ` ${id}: ${reason}.`);
    throw new ArchitectureConfigError(`No selected rule applies.${reasons.join('')}`);
  }
  result.violations = result.rules.flatMap(({ id, violations }) =>
    violations.map((violation) => ({ rule: id, ...violation })),
  );
  return result;
}

/** For a test: throws an error that lists every violation. */
export function assertArchitecture(
  config: ArchitectureConfig,
  options?: ArchitectureOptions,
): ArchitectureResult {
  const result = checkArchitecture(config, options);
  if (result.violations.length > 0) throw new Error(result.violations.map(describe).join('\n\n'));
  return result;
}

function describe({
  rule,
  location,
  expected,
  observed,
  chain,
  fix,
}: ArchitectureResult['violations'][number]): string {
  return [
    `${rule} at ${formatLocation(location)}`,
    `  Expected  ${expected}`,
    `  Observed  ${observed}`,
    `  Chain     ${chain.join('\n            ')}`,
    `  Fix       ${fix}`,
  ].join('\n');
}
