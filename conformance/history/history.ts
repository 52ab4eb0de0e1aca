export const HISTORY_FORMAT = 'outbox-conformance/history';
export const HISTORY_VERSION = 1;

export const ORDERINGS = ['none', 'aggregate', 'global'] as const;
export const POISON_POLICIES = ['dead-letter', 'blocks-aggregate', 'blocks-all'] as const;

/** What a history is held to, beyond "every committed event arrives intact, and nothing else does". */
export interface Terms {
  ordering: (typeof ORDERINGS)[number];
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
  formatVersion: typeof HISTORY_VERSION;
  subject: string;
  check: string;
  seed: number;
  /** The command that repeats the run. */
  rerun: string;
  terms: Terms;
}

export interface HistoryEvent {
  id: string;
  aggregate: string;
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
 * `begin` and `commit` are recorded before the step is taken, and all the others after it. A fault accounts
 * for `repeats` more deliveries of an event, from the entry at position `since`. One that is `ofOneSend` leaves
 * nothing behind for a later event to meet.
 */
export type Step =
  | { type: 'begin'; tx: number; events: HistoryEvent[] }
  | { type: 'commit'; tx: number }
  | { type: 'end'; tx: number; result: TransactionResult; error?: string; writerKilled?: boolean }
  | ({ type: 'delivery' | 'refusal' } & Message)
  | { type: 'fault'; lane: string; text: string; repeats?: number; since?: number; ofOneSend?: boolean }
  | { type: 'deadline'; waitedMs: number };

/** `at` is for readers. The checker uses only the order of the entries. */
export type Entry = Step & { at: number };

export interface History {
  header: HistoryHeader;
  entries: Entry[];
}

/** The file is not a history, or its entries contradict each other. */
export class InvalidHistory extends Error {}
