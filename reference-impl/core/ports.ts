import type { OutboxRelayFailureReport } from './failure-report';
import type { OutboxEvent } from './outbox-event';

export interface Clock {
  now(): Date;
}

/** One worker's right to send one event. */
export interface Claim {
  readonly event: OutboxEvent;
  /** Includes this attempt. */
  readonly attemptCount: number;
  /** Differs for every claim of the event, and fences each later write. */
  readonly token: string;
  /** Why the store left the payload unread. The attempt then fails with it, and nothing is sent. */
  readonly unread?: Error;
}

export interface ClaimRequest {
  readonly limit: number;
  readonly now: Date;
  /** From this time on, another worker may take the claims over. */
  readonly expiresAt: Date;
  /** While the batch has fewer rows than this, it also takes those that follow a claimed one in its aggregate. */
  readonly runsUpTo?: number;
  /** Asks only for the oldest pending rows, which is quicker. */
  readonly glance?: boolean;
}

/**
 * Each method resolves once its write has committed. A result of `false` means that the claim was taken
 * over and that nothing changed. A rejection means that the outcome is unknown.
 */
export interface OutboxStore {
  /** Commits due rows as `IN_FLIGHT`, and returns them oldest first. */
  claim(request: ClaimRequest): Promise<Claim[]>;
  renew(claim: Claim, expiresAt: Date): Promise<boolean>;
  /** Gives back claims whose send never started: the rows are `PENDING`, and the attempt is not counted. */
  release(claims: readonly Claim[]): Promise<void>;
  markPublished(claim: Claim, now: Date): Promise<boolean>;
  markFailed(claim: Claim, cause: Error, nextAttemptAt: Date): Promise<boolean>;
  markDead(claim: Claim, cause: Error, now: Date): Promise<boolean>;
}

/** Items of one aggregate, in their order. */
export type Run<Item> = readonly [Item, ...Item[]];

export interface Send<Item> {
  (item: Item): Promise<void>;
  /**
   * Stores a leading part of the run, all of it or none, and resolves with its length. A rejection is the first item's.
   * It hangs on the function, so that it cannot go around a wrapper that replaces the function.
   */
  readonly inOrder?: (run: Run<Item>) => Promise<number>;
}

/** Fail-closed: a failed send rejects. */
export interface OutboxPublisher {
  publish: Send<OutboxEvent>;
}

export interface Message {
  readonly topic: string;
  readonly key?: string;
  readonly correlationId: string;
  readonly payload: string;
}

/** Fail-open, for messages that may be lost: a failed send is logged, and the call resolves. */
export interface MessagePublisher {
  publish(message: Message): Promise<void>;
}

/** Must not throw or reject. The relay contains it anyway. */
export interface OutboxRelayFailureReportPort {
  report(report: OutboxRelayFailureReport): void | Promise<void>;
}
