import { KafkaProxy } from '../../faults/kafka/kafka-proxy';
import { isProduce } from '../../faults/kafka/requests';
import { kafka } from './kafka-service';
import type { Broker } from '../broker';

export const kafkaBroker = {
  service: kafka,
  defaultPort: 9092,
  connect: async (url) => (await import('./kafka-client')).KafkaClient.connect(url),
  startProxy: (target) => KafkaProxy.start(target),
  publishTrigger: isProduce,
  unpackPublish: async (request) =>
    isProduce(request) ? (await import('./produced-records')).producedRecords(request) : undefined,
  nameEnding: '.Orders_v1',
} satisfies Broker;
