import type { FaultProxy } from '../../../faults/fault-proxy';
import type { Values } from '../../../driver/placeholders';

/** The suite's end of the destination. It asks the gate about each send, and hands what it stores to the intake. */
export interface Receiver {
  /** Each relay instance and each writer has a way in of its own, so that its sends can be told apart. */
  entrance(from: number): Promise<Entrance>;
  /** Refuses these events for good, until the returned function is called. */
  refuse(eventIds: ReadonlySet<string>): Promise<() => Promise<void>>;
  /** Returns once everything stored so far is in the history. */
  catchUp(): Promise<void>;
}

export interface Entrance {
  readonly proxy: FaultProxy;
  readonly values: Values;
}
