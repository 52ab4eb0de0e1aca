import { kafka } from '../../brokers/kafka/kafka-service';
import { withAftermath } from '../../harness/aftermath';
import { SetupError } from '../../harness/check';
import type { RunContext, Session, Suite } from '../../harness/suite';
import { CONSUMER_SCHEMA, type ConsumerConfig } from './config';
import { openConsumerRig } from './rig/open-rig';
import type { Habits, ConsumerRig } from './rig/rig';
import { CONSUMER_CHECKS } from './scenarios';
import { settingsOf, type Settings } from './settings';

async function open(settings: Settings, run: RunContext): Promise<Session<ConsumerRig>> {
  const service = await run.services.get(kafka);
  const habits: Habits = { hasApplied: false, startMs: 0 };
  // It would only happen again in each check, and perhaps after a long wait.
  let obstacle: SetupError | undefined;
  const promises = Object.entries(settings.promises).map(([name, value]) => `${name}: ${String(value)}`);
  return {
    details: { promises: promises.join(', ') },
    concurrency: settings.concurrency,
    async run(check, scope) {
      if (obstacle) throw obstacle;
      try {
        const rig = await openConsumerRig({ settings, run, scope, habits, service });
        return await withAftermath(scope, () => check.run(rig));
      } catch (error) {
        if (error instanceof SetupError) obstacle ??= error;
        throw obstacle && error instanceof SetupError ? obstacle : error;
      }
    },
    close: () => Promise.resolve(),
  };
}

export const consumerSuite: Suite<ConsumerConfig> = {
  key: 'consumer',
  title: 'Consumer',
  configSchema: CONSUMER_SCHEMA,
  catalogue: CONSUMER_CHECKS,
  seconds: 5,
  subjects(config, project) {
    const settings = settingsOf(config, project);
    const subject = { name: settings.name, checks: CONSUMER_CHECKS, facts: settings };
    return [{ kind: 'consumer', ...subject, open: (run) => open(settings, run) }];
  },
};
