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

/** Fail-closed: a failed send rejects. */
export interface OutboxPublisher {
  publish(event: OutboxEvent): Promise<void>;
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
