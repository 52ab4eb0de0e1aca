import { loadConfig, runConformance, type RunOptions, type RunReport } from '../conformance';
import { RELAY_CHECKS } from '../conformance/checks/relay/catalogue';

/** Runs the config that is in a folder. */
export async function runProject(folder: string, options: Partial<RunOptions> = {}) {
  const { config, project } = await loadConfig(folder);
  return runConformance(config, { ...project, ...options });
}

/** Everything that keeps a run from a complete pass, in a form that reads well in a failed assertion. */
export function objections({ problems, checks }: RunReport) {
  const unmet = checks.filter(({ status }) => status !== 'passed' && status !== 'warned');
  return [
    ...problems,
    ...unmet.map(({ id, status, reason, findings, logTail }) => ({ id, status, reason, findings, logTail })),
  ];
}

/** The relay checks that can fail a run under the `r0` profile. */
export const GATING_RELAY_CHECKS = RELAY_CHECKS.filter(({ level }) => level !== 'hardening').map(
  ({ id }) => id,
);

export function observedTraits({ checks }: RunReport) {
  return Object.fromEntries(checks.flatMap(({ id, trait }) => (trait ? [[id, trait.observed]] : [])));
}
