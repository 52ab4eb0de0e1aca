import type { Broker, BrokerClient, Credentials } from '../../../brokers/broker';
import type { KafkaCluster } from '../../../brokers/kafka/cluster/kafka-cluster';
import type { WorkerOptions } from '../../../driver/worker';
import type { Service } from '../../../services/service';
import type { Carries } from './carries';

/** What the checks of one adapter share. */
export interface Venue {
  readonly broker: Broker;
  /** As `loadBroker` takes it. */
  readonly brokerLocation: string;
  readonly service: Service;
  readonly client: BrokerClient;
  /** The nodes behind `service`, for a check that has borrowed them. */
  readonly cluster?: KafkaCluster;
  readonly launch: WorkerOptions;
  /** For checks that wait for the adapter to give up. The others allow it more. */
  readonly timeoutMs: number;
  readonly credentials?: Credentials;
  readonly carries: Carries;
}
