import { requireRunnable } from '../../harness/launcher';
import type { Subject, Suite } from '../../harness/suite';
import { BLACK_BOX_SCHEMA, type BlackBoxConfig } from './config/black-box-config';
import { programsOf, settingsOf, type Settings } from './config/settings';
import type { Rig } from './rig/rig';
import { SCENARIOS } from './scenarios';

const OWN_SQL = {
  id: 'business-transaction',
  text: "The suite wrote the events with append.sql, so the application's own transaction never ran. append.http tests that too.",
};

function subjectOf(settings: Settings): Subject<Rig> {
  return {
    kind: 'black-box',
    name: settings.name,
    checks: SCENARIOS,
    facts: settings,
    conclude: () => ({ unsupportedClaims: 'sql' in settings.append ? [OWN_SQL] : [] }),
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
