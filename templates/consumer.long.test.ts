import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { loadConfig } from '../conformance';
import { kafka } from '../conformance/brokers/kafka/kafka-service';
import { CONSUMER_CHECKS } from '../conformance/checks/consumer/scenarios';
import { postgres } from '../conformance/services/postgres';
import { findingsOf } from '../test-support/relay-fixtures';
import { runConsumer } from '../test-support/run-consumer';
import { objections } from '../test-support/run-project';
import { shareServices } from '../test-support/shared-services';
import { describeSkeleton } from '../test-support/skeleton';

shareServices(postgres, kafka);

/** The samples in Python and Java take further settings of their client as arguments. */
async function run(directory, settings = [], only = undefined, promises = {}) {
  const { consumer } = (await loadConfig(directory)).config;
  const command = consumer.command && [...consumer.command, ...settings];
  return runConsumer(
    { ...consumer, command, promises: { ...consumer.promises, ...promises } },
    { directory, only },
  );
}

function testPasses(directory, ...settings) {
  test(`passes every check, and has its offset commit faulted ${settings.join(' ')}`, async () => {
    const report = await run(directory, settings);
    expect([objections(report), report.checks.length]).toEqual([[], CONSUMER_CHECKS.length]);
    expect(report.checks.at(-1).sweep.points.at(-1).id).toBe('offset/1');
  });
}

describeSkeleton('consumer', 'typescript', (directory) => testPasses(directory));

describeSkeleton('consumer', 'java', (directory) => {
  testPasses(directory);
  testPasses(directory, 'group.protocol=consumer');
});

describeSkeleton('consumer', 'python', (directory) => {
  testPasses(directory);
  testPasses(directory, 'group.protocol=consumer');

  test.each(['classic', 'consumer'])(
    "librdkafka's default loses an event, in the %s protocol",
    async (protocol) => {
      const file = path.join(directory, 'outbox-consumer/consumer.py');
      const sample = readFileSync(file, 'utf8');
      writeFileSync(file, sample.replace('consumer.store_offsets(message)', 'pass'));
      const settings = ['enable.auto.offset.store=true', `group.protocol=${protocol}`];
      const { checks } = await run(directory, settings, ['consumer/offset-after-effect'], {
        recoveryMs: 10_000,
      }).finally(() => writeFileSync(file, sample));
      expect(findingsOf(checks[0])).toMatch(/held .* has none; the consumer committed an offset past held/);
    },
  );
});
