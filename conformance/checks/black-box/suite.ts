import type { Claim } from '../../../reports/model';
import type { Subject, Suite } from '../../harness/suite';
import { BLACK_BOX_SCHEMA, type BlackBoxConfig } from './config/black-box-config';
import { settingsOf, type Settings } from './config/settings';
import type { Rig } from './rig/rig';
import { SCENARIOS } from './scenarios';

const SAMPLED: Claim = {
  id: 'black-box/all-schedules',
  text: 'A black-box run samples schedules. It can show that a relay loses events, but not that it never does.',
};

function subjectOf(settings: Settings): Subject<Rig> {
  const reasons = SCENARIOS.map((scenario) => ({
    scenario,
    reason: scenario.needs?.map((need) => need(settings)).find(Boolean),
  }));
  const notOwed = reasons.flatMap(({ scenario, reason }) =>
    reason ? [{ id: scenario.id, text: `Not checked, since ${reason}: ${scenario.rule}` }] : [],
  );
  return {
    kind: 'black-box',
    name: settings.name,
    checks: reasons.filter(({ reason }) => !reason).map(({ scenario }) => scenario),
    async open(run) {
      const { BlackBoxSession } = await import('./session');
      return new BlackBoxSession(settings, run);
    },
    conclude: () => ({ unsupportedClaims: [SAMPLED, ...notOwed] }),
  };
}

export const blackBoxSuite: Suite<BlackBoxConfig> = {
  key: 'blackBox',
  title: 'Free-running relay',
  configSchema: BLACK_BOX_SCHEMA,
  catalogue: SCENARIOS,
  subjects: (config, project) => [subjectOf(settingsOf(config, project))],
};
