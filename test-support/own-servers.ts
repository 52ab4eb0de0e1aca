import { randomUUID } from 'node:crypto';
import { KafkaClient } from '../conformance/brokers/kafka/kafka-client';
import { kafka } from '../conformance/brokers/kafka/kafka-service';
import { createDatabase, postgres } from '../conformance/services/postgres';
import { ServicePool } from '../conformance/services/service-pool';
import { CleanUps } from '../conformance/support/clean-ups';

/** Gives a long test, which shares no server, an empty database and an empty topic. */
export async function withServers(use) {
  const cleanUps = new CleanUps();
  try {
    const services = new ServicePool();
    cleanUps.defer(() => services.stop());
    const [server, broker] = await Promise.all([services.get(postgres), services.get(kafka)]);
    const database = await createDatabase(server.url);
    cleanUps.defer(() => database.drop());
    const client = await KafkaClient.connect(broker.url);
    cleanUps.defer(() => client.close());
    const destination = await client.createDestination(`outbox-test-${randomUUID()}`);
    cleanUps.defer(() => destination.remove());
    await use({ databaseUrl: database.url, kafka: new URL(broker.url).host, destination });
  } finally {
    await cleanUps.run();
  }
}
