import type { FaultProxy } from '../../../faults/fault-proxy';
import type { Values } from '../../../driver/placeholders';
import type { NodeFaults } from '../../../harness/node-faults';

/** The suite's end of the destination. It asks the gate about each send, and hands what it stores to the intake. */
export interface Receiver {
  /** On a broker: the destination's name there, and the broker itself, with no gate before it. */
  readonly topic?: string;
  readonly brokerUrl?: string;
  /** On three Kafka nodes. */
  readonly nodes?: NodeFaults;
  /** Whether a send has been refused for too few replicas, or has asked for none. */
  metTooFewReplicas?(): boolean;
  /** True where only a padded event can be refused. */
  readonly refusesBySize?: boolean;
  /** Each relay instance and each writer has a way in of its own, so that its sends can be told apart. */
  entrance(from: number): Promise<Entrance>;
  /** On a broker: a way in with no gate, for side services. */
  sideEntrance?(): Promise<Entrance>;
  /** Refuses these events for good, until the returned function is called. */
  refuse(eventIds: ReadonlySet<string>): Promise<() => Promise<void>>;
  /** Returns once everything stored so far is in the history. */
  catchUp(): Promise<void>;
}

export interface Entrance {
  readonly proxy: FaultProxy;
  readonly values: Values;
}
