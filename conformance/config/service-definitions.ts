import { natsBroker } from '../brokers/nats/nats-broker';
import { rabbitmqBroker } from '../brokers/rabbitmq/rabbitmq-broker';
import { redisBroker } from '../brokers/redis/redis-broker';
import { kafka } from '../brokers/kafka/kafka-service';
import { kafkaCluster } from '../brokers/kafka/cluster/cluster-service';
import { postgres } from '../services/postgres';
import type { ServiceDefinition } from '../services/service';

/** Every service: the names that a config's `services` may hold, and what Jest workers can share. */
export const SERVICES: readonly ServiceDefinition[] = [
  postgres,
  kafka,
  kafkaCluster,
  rabbitmqBroker.service,
  natsBroker.service,
  redisBroker.service,
];
