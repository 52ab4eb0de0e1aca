import { requireRunnable } from '../../harness/launcher';
import type { Subject, Suite } from '../../harness/suite';
import { BLACK_BOX_SCHEMA, type BlackBoxConfig } from './config/black-box-config';
import { programsOf, settingsOf, type Settings } from './config/settings';
import type { Rig } from './rig/rig';
import { SCENARIOS } from './scenarios';

function subjectOf(settings: Settings): Subject<Rig> {
  return {
    kind: 'black-box',
    name: settings.name,
    checks: SCENARIOS,
    facts: settings,
    async open(run, selected) {
      for (const program of programsOf(settings)) await requireRunnable(program);
      const { BlackBoxSession } = await import('./session');
      return BlackBoxSession.open(settings, run, selected);
    },
  };
}

export const blackBoxSuite: Suite<BlackBoxConfig> = {
  key: 'blackBox',
  title: 'Free-running relay',
  configSchema: BLACK_BOX_SCHEMA,
  catalogue: SCENARIOS,
  seconds: 3,
  subjects: (config, project) => [subjectOf(settingsOf(config, project))],
};
