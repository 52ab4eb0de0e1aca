export const FAULTS = ['error', 'cut', 'lost-reply', 'kill', 'pause', 'stop'] as const;
/** The steps of a second writer, whose transaction each of them takes as far as it says. */
export const WRITES = ['begin', 'append', 'commit', 'rollback'] as const;
/** With `rival`, a second instance takes its next step. With `expire`, the lease runs out. */
export const MOVES = [...WRITES, 'rival', 'expire'] as const;
export type Fault = (typeof FAULTS)[number];
export type Action = Fault | (typeof MOVES)[number];

/**
 * What goes on beside the steps. `first` is a new event, `later` an application's second request about an aggregate, and
 * `repeat` a message that a consumer has had before. `give-up` is an event that is always refused, `replay` the same
 * with the operator's command after it, and `idle` no event at all.
 */
export type JourneyName = 'first' | 'later' | 'repeat' | 'give-up' | 'replay' | 'idle';

/** How to know a statement or a send again, by what the subject does and never by the clock. */
export interface Place {
  /** As in `relay: SELECT ?` and `relay sends`. */
  readonly key: string;
  /** Only where it names the event, or meets rows as an idle subject does not. */
  readonly landmark?: boolean;
  /** Only where it meets no row. A step that comes before the statement runs cannot tell. */
  readonly empty?: boolean;
  /** For a COMMIT that has no landmark to go by: the statement before it. */
  readonly within?: string;
  /** The last landmark before it, and how often that has been passed since the schedule's previous place. */
  readonly after?: { key: string; count: number; sameTransaction: boolean };
}

export interface Step {
  readonly do: Action;
  /** Without a place, it follows the step before it at once, or opens the schedule. */
  readonly at?: Place;
  /** For a writer: on the aggregate of the journey's event. */
  readonly sameAggregate?: boolean;
  /** For a commit: its event's first send stays open while the other steps are taken, and then fails. */
  readonly rejected?: boolean;
  /** For a move: before the server has the statement, and not between its work and its reply. */
  readonly ahead?: boolean;
  /** For a commit: its append comes before the statement, and the commit once that has run or waits for a lock. */
  readonly across?: boolean;
  /** The subject gets time for several polls while it is held: before a kill or a stop, or after a commit. */
  readonly late?: boolean;
  /** The HTTP status of an `error` at a send, or the one after which a `cut` or a `lost-reply` breaks the answer off. */
  readonly status?: number;
}

/** "At this point, do that", in order. schemas/schedule.schema.json has the stored form. */
export interface Schedule {
  readonly journey: JourneyName;
  /** How many run. One by default. */
  readonly instances?: number;
  readonly steps: readonly Step[];
}

export const isFault = (step: Pick<Step, 'do'>): boolean => FAULTS.some((one) => one === step.do);
export const isWrite = (step: Pick<Step, 'do'>): boolean => WRITES.some((one) => one === step.do);
export const actorAt = ({ key }: Place): string => key.replace(/[: ].*/s, '');
export const isStatement = ({ key }: Place): boolean => /^\w+:/.test(key);
