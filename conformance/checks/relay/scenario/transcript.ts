import type { TestEvent } from './events';
import type { Rows } from './rows';
import type { Settings } from './settings';

export interface Message {
  readonly topic: string;
  readonly key: Buffer | null;
  readonly value: Buffer;
  readonly headers: Record<string, string>;
}

export interface Send extends Message {
  /** Undefined when the message holds the id of no event. */
  readonly event?: TestEvent;
  /** 1 for the event's first send. */
  readonly nth: number;
  readonly lane: string;
  /** The relay's time when the send arrived. */
  readonly at: number;
  /** The outbox when the send arrived. */
  readonly rows: Rows;
  /** Unique text that begins the error, should the suite reject this send. */
  readonly errorToken: string;
  result: 'open' | 'returned' | 'rejected';
}

export interface Report {
  readonly fields: Readonly<Record<string, unknown>>;
  readonly event?: TestEvent;
  /** The outbox when the report arrived. */
  readonly rows: Rows;
}

export interface Pass {
  readonly settings: Settings;
  readonly startedAt: number;
  readonly endedAt: number;
  readonly before: Rows;
  readonly after: Rows;
  readonly sends: readonly Send[];
  readonly outcomes: readonly { eventId: string; outcome: string }[];
  /** False where the pass threw, or its result had no list of outcomes. */
  readonly gaveOutcomes: boolean;
  /** The message of the error that the pass threw. */
  readonly error?: string;
  /** Whether a fault of the database may be why it threw. */
  readonly faulted: boolean;
}

/** What one check saw of rows, passes and reports. The judges of the rules on those are pure functions of it. */
export interface Transcript {
  readonly events: readonly TestEvent[];
  readonly sends: Send[];
  readonly reports: Report[];
  /** In the order in which they ended. */
  readonly passes: Pass[];
  readonly toleranceMs: number;
}

export type EventSend = Send & { readonly event: TestEvent };

export function ofEvents(sends: readonly Send[]): EventSend[] {
  return sends.filter((send): send is EventSend => send.event !== undefined);
}

/** Whether a pass ever found the row still claimed, which leaves its attempt count open. */
export function wasStranded({ passes }: Transcript, event: TestEvent): boolean {
  return passes.some((pass) => pass.before.status(event) === 'IN_FLIGHT');
}

/** A relay that counts reclaims may kill a row with no failed send, and report that. */
export function mayHaveDiedUnsent(transcript: Transcript, event: TestEvent): boolean {
  const died = transcript.passes.at(-1)?.after.status(event) === 'DEAD';
  const bySend = failures(transcript).some((failure) => failure.event === event && failure.status === 'DEAD');
  return died && !bySend && wasStranded(transcript, event);
}

/** The transcript without other workers' sends, to compare with one worker's log. */
export function seenBy(transcript: Transcript, lane: string): Transcript {
  const own = (pass: Pass): Pass => ({ ...pass, sends: pass.sends.filter((send) => send.lane === lane) });
  return { ...transcript, passes: transcript.passes.map(own) };
}

/** A rejected send whose mark committed, and so is owed one report. */
export interface Failure {
  readonly event: TestEvent;
  readonly send: Send;
  readonly pass: Pass;
  readonly status: 'FAILED' | 'DEAD';
  readonly nextAttemptAt?: number;
  /** Undefined for a row that was reclaimed. */
  readonly attempt?: number;
}

/** All of them, or those that went to one reporter. */
export function failures(transcript: Transcript, reporter?: Settings['reporter']): Failure[] {
  const passes = transcript.passes.filter(({ settings }) => !reporter || settings.reporter === reporter);
  return passes.flatMap((pass) =>
    ofEvents(pass.sends).flatMap((send) => {
      const { event } = send;
      const row = pass.after.of(event);
      if (send.result !== 'rejected' || (row?.status !== 'FAILED' && row?.status !== 'DEAD')) return [];
      const attempt = wasStranded(transcript, event) ? undefined : send.nth;
      const nextAttemptAt = row.status === 'FAILED' ? row.nextAttemptAt : undefined;
      return [{ event, send, pass, status: row.status, nextAttemptAt, attempt }];
    }),
  );
}

export function describeFailure({ event, send, status }: Failure): string {
  return `failed send ${send.nth} of ${event.label}, which left it ${status}`;
}
