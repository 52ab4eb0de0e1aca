import type { WorkerOptions } from '../../driver/worker';
import type { RunContext, Session, Subject } from '../../harness/suite';
import { kafka } from '../../brokers/kafka/kafka-service';
import { RelaySession } from '../relay/scenario/relay-session';
import type { Scenario } from '../relay/scenario/scenario';
import { END_TO_END_CHECKS, type EndToEnd } from './checks';
import { riding } from './riding';

/** The relay and a Kafka adapter together. */
export function endToEndSubject(relay: WorkerOptions, adapter: WorkerOptions): Subject<EndToEnd> {
  return {
    kind: 'end-to-end',
    name: 'relay on Kafka',
    checks: END_TO_END_CHECKS,
    open: (run) => open(relay, adapter, run),
  };
}

async function open(
  relay: WorkerOptions,
  adapter: WorkerOptions,
  run: RunContext,
): Promise<Session<EndToEnd>> {
  const service = await run.services.get(kafka);
  const { kafkaBroker } = await import('../../brokers/kafka/kafka-broker');
  const { KafkaLine } = await import('./kafka-line');
  const client = await kafkaBroker.connect(service.url);
  const session = await RelaySession.open(relay, 1, run).catch(async (error: unknown) => {
    await client.close();
    throw error;
  });
  const carried = riding<Scenario, EndToEnd>(session, (check) => ({
    ...check,
    run: async (scenario) =>
      check.run({ scenario, kafka: await KafkaLine.open(scenario, client, service, adapter) }),
  }));
  return { ...carried, close: () => Promise.all([session.close(), client.close()]).then(() => undefined) };
}
