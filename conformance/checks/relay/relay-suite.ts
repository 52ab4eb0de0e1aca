import type { CheckResult } from '../../../reports/model';
import { DRIVER_CONFIG_PROPERTIES, workerOptions, type DriverConfig } from '../../driver/driver-config';
import { object, whole } from '../../harness/schema-parts';
import type { Subject, Suite } from '../../harness/suite';
import { RELAY_CHECKS } from './catalogue';
import { schedulerChecks } from './hardening/scheduler';
import { RelaySession } from './scenario/relay-session';
import type { Scenario } from './scenario/scenario';

export interface RelayAloneConfig extends DriverConfig {
  /** How many checks run at once. Each takes up to three driver processes. Two by default. */
  concurrency?: number;
}

const DEFAULT_CONCURRENCY = 2;

const NO_SCHEDULER = {
  id: 'scheduler',
  text: "The relay's scheduler was not exercised: the suite asked for every pass.",
};

const ranScheduler = ({ id, status }: CheckResult): boolean =>
  status !== 'not-run' && schedulerChecks.some((check) => check.id === id);

export const relaySuite: Suite<RelayAloneConfig> = {
  key: 'relay',
  title: 'Relay',
  configSchema: object({ ...DRIVER_CONFIG_PROPERTIES, concurrency: whole(1, 16) }),
  catalogue: RELAY_CHECKS,
  subjects(config, project) {
    const options = workerOptions(config, project, 'relay');
    let unexercised: string | undefined;
    const relay: Subject<Scenario> = {
      kind: 'relay',
      name: 'relay',
      checks: RELAY_CHECKS,
      async open(run) {
        const session = await RelaySession.open(options, config.concurrency ?? DEFAULT_CONCURRENCY, run);
        unexercised = session.details.unexercised;
        return session;
      },
      conclude: () => ({
        unsupportedClaims: unexercised
          ? [{ id: 'unexercised', text: `The relay checks went around: ${unexercised}.` }]
          : [],
        notes: {},
      }),
    };
    return [relay];
  },
  seconds: 0.4,
  conclude: (results) => ({ unsupportedClaims: results.some(ranScheduler) ? [] : [NO_SCHEDULER] }),
};
