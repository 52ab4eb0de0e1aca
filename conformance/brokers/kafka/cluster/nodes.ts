import type { Address } from '../../../faults/fault-proxy';
import { throwawaySettings, type KafkaSettings } from '../../../services/local-kafka';

export const BROKER_IDS = [1, 2, 3];
/** A process of its own, so that two brokers can be away while the third is still told so. */
export const CONTROLLER_ID = 4;
export const NODE_IDS = [...BROKER_IDS, CONTROLLER_ID];
export const MIN_IN_SYNC = 2;

/** Where one node runs. Its data and its addresses outlast its process. */
export interface NodeHost {
  readonly id: number;
  /** Where clients reach a broker. */
  readonly address: Address;
  launch(): Promise<NodeProcess>;
  /** Parts it from the other nodes, or joins it again. Clients reach it either way. */
  setCutOff(cutOff: boolean): Promise<void>;
}

export interface NodeProcess {
  hasEnded(): boolean;
  log(): string;
  /** Returns once the process has ended. */
  end(signal: 'SIGKILL' | 'SIGTERM'): Promise<unknown>;
}

const SETTINGS = {
  ...throwawaySettings,
  'default.replication.factor': BROKER_IDS.length,
  'offsets.topic.replication.factor': BROKER_IDS.length,
  'transaction.state.log.replication.factor': BROKER_IDS.length,
  'min.insync.replicas': MIN_IN_SYNC,
  'transaction.state.log.min.isr': MIN_IN_SYNC,
  'unclean.leader.election.enable': false,
  // Leadership moves only when a check moves it.
  'auto.leader.rebalance.enable': false,
  // A lost node is noticed in four seconds, where Kafka's default is nine, and a node that is back is soon found.
  'broker.session.timeout.ms': 4000,
  'broker.heartbeat.interval.ms': 400,
  'replica.fetch.backoff.ms': 200,
  'replica.socket.timeout.ms': 5000,
  'socket.connection.setup.timeout.ms': 2000,
  'socket.connection.setup.timeout.max.ms': 2000,
  'initial.broker.registration.timeout.ms': 180_000,
  // Four JVMs may have to share two cores.
  'metadata.max.idle.interval.ms': 0,
  'num.network.threads': 1,
  'num.io.threads': 2,
  'background.threads': 2,
  'controller.listener.names': 'CONTROLLER',
  'inter.broker.listener.name': 'PEERS',
  'listener.security.protocol.map': 'CONTROLLER:PLAINTEXT,PEERS:PLAINTEXT,PLAINTEXT:PLAINTEXT',
};

/** All of a node's settings but its listeners. */
export function nodeSettings(id: number, controller: Address): KafkaSettings {
  return {
    ...SETTINGS,
    'node.id': id,
    'process.roles': id === CONTROLLER_ID ? 'controller' : 'broker',
    'controller.quorum.voters': `${CONTROLLER_ID}@${controller.host}:${controller.port}`,
  };
}

/** A value for `listeners` or `advertised.listeners`. */
export function listenersOf(id: number, peers: Address, clients: Address): string {
  const listeners: Record<string, Address> =
    id === CONTROLLER_ID ? { CONTROLLER: peers } : { PEERS: peers, PLAINTEXT: clients };
  return Object.entries(listeners)
    .map(([name, { host, port }]) => `${name}://${host}:${port}`)
    .join(',');
}
