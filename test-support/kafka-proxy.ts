import { addressOf } from '../conformance/brokers/broker';
import { KafkaProxy } from '../conformance/faults/kafka/kafka-proxy';

export { KafkaClient } from '../conformance/brokers/kafka/kafka-client';

export const startKafkaProxy = () => KafkaProxy.start(addressOf(process.env.OUTBOX_KAFKA_URL, 9092));
