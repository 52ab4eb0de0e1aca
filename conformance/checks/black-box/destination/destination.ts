import type { FaultProxy } from '../../../faults/fault-proxy';
import type { Values } from '../config/placeholders';
import type { EventSource } from '../rig/event-source';
import type { Recorder } from '../rig/recorder';
import type { Gate } from './gate';

/** Where relays deliver. It asks the gate about each send, and records what it stores. */
export interface Destination {
  /** Each instance has a way in of its own, so that its sends can be told apart. */
  entrance(instance: number): Promise<Entrance>;
  /** Refuses these events for good, until the returned function is called. */
  refuse(eventIds: ReadonlySet<string>): Promise<() => Promise<void>>;
  /** Returns once everything stored so far is in the history. */
  catchUp(): Promise<void>;
}

export interface Entrance {
  readonly proxy: FaultProxy;
  readonly values: Values;
}

export interface Observers {
  readonly gate: Gate;
  readonly events: EventSource;
  readonly recorder: Recorder;
}
