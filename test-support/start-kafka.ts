import { kafka } from '../conformance/brokers/kafka/kafka-service';
import { share } from './shared-services';
import startPostgres from './start-postgres';

export default async function startKafka() {
  await Promise.all([startPostgres(), share(kafka)]);
}
