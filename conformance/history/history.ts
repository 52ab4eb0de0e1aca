import type { TimelineEntry } from '../../reports/model';

export const HISTORY_FORMAT = 'outbox-conformance/history';
/** Each version only adds to the one before, so all are read alike. */
export const HISTORY_VERSION = 2;

export const ORDERINGS = ['none', 'aggregate', 'global'] as const;
export const POISON_POLICIES = ['dead-letter', 'blocks-aggregate', 'blocks-all'] as const;

/** What a history is held to, beyond "every committed event arrives intact, and nothing else does". */
export interface Terms {
  /** By default a relay. An adapter commits a send by resolving it, and a consumer delivers an event by applying it. */
  role?: 'adapter' | 'consumer';
  /** The kind of destination, for a remedy in its own words. */
  broker?: string;
  /** With `sequence`, an aggregate's events keep the order of their `sequence`, whenever they were committed. */
  ordering: (typeof ORDERINGS)[number] | 'sequence';
  /** Whether events of one transaction also keep their order. */
  orderWithinTransaction: boolean;
  poison: (typeof POISON_POLICIES)[number];
  /** How often one event may arrive. Without it, duplicates are only counted. */
  maxDeliveries?: number;
  /** Whether every duplicate must be one that a fault accounts for. */
  duplicateBudget?: boolean;
}

export interface HistoryHeader {
  format: typeof HISTORY_FORMAT;
  formatVersion: number;
  subject: string;
  check: string;
  seed: number;
  /** The command that repeats the run. */
  rerun: string;
  terms: Terms;
}

export interface HistoryEvent {
  id: string;
  /** How findings and timelines name it. By default, the start of its id. */
  label?: string;
  aggregate: string;
  sequence?: number;
  /** Canonical JSON text. */
  payload: string;
  /** A `probe` is written before the relay is known to be up. The destination refuses `poison`. */
  role?: 'probe' | 'poison';
}

export type TransactionResult = 'committed' | 'rolled-back' | 'unknown';

/** A message that the relay offered (`refusal`) or that the destination stored (`delivery`). */
export interface Message {
  /** Absent when the message matches no event. */
  event?: string;
  /** Canonical JSON text, or the start of a message in which no payload was found. */
  payload: string;
  /** Whether the message held the event's id. */
  carriesId?: boolean;
  partition?: number;
  /** The relay instance, or below zero the writer, where the destination can tell. */
  from?: number;
}

/**
 * A fault accounts for `repeats` more deliveries of an event, from the entry at position `since`. One that is
 * `ofOneSend` leaves nothing behind for a later event to meet.
 */
export interface Reach {
  repeats?: number;
  since?: number;
  ofOneSend?: boolean;
}

/** `begin` and `commit` are recorded before the step is taken, and all the others after it. */
export type Step =
  | { type: 'begin'; tx: number; events: HistoryEvent[] }
  | { type: 'commit'; tx: number }
  | { type: 'end'; tx: number; result: TransactionResult; error?: string }
  | ({ type: 'delivery' | 'refusal' } & Message)
  | ({ type: 'fault'; lane: string; text: string } & Reach)
  // The machine got in the way. That excuses nothing, and puts in doubt the duplicates that it may have caused.
  | ({ type: 'stall'; text: string } & Reach)
  // The subject shows that it still holds the event, to send later or as a dead letter, so no deadline applies.
  | { type: 'kept'; event: string }
  // The destination is read anew, and the deliveries that follow replace those before.
  | { type: 'recount' }
  // At a `final` one, every fault had been healed and the subject restarted.
  | { type: 'deadline'; waitedMs: number; final?: boolean }
  // For readers only.
  | ({ type: 'note' } & Omit<TimelineEntry, 'atMs'>);

/** `at` is for readers. The checker uses only the order of the entries. */
export type Entry = Step & { at: number };

export interface History {
  header: HistoryHeader;
  entries: Entry[];
}

/** The file is not a history, or its entries contradict each other. */
export class InvalidHistory extends Error {}
