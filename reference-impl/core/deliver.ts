import type { Backoff } from './backoff';
import { contain } from './contain';
import { toError } from './errors';
import { OutboxRelayFailureReport } from './failure-report';
import type { Claim, Clock, OutboxPublisher, OutboxRelayFailureReportPort, OutboxStore } from './ports';

export type Outcome = 'PUBLISHED' | 'FAILED' | 'DEAD';

export interface DeliveryParts {
  readonly store: OutboxStore;
  readonly publisher: OutboxPublisher;
  readonly reporter: OutboxRelayFailureReportPort;
  readonly clock: Clock;
  readonly backoff: Backoff;
  readonly maxAttempts: number;
}

/** Sends one claimed event and records the result. Null means that the claim was taken over meanwhile. */
export async function deliver(claim: Claim, parts: DeliveryParts): Promise<Outcome | null> {
  if (claim.unread) return recordFailure(claim, claim.unread, parts);
  try {
    await parts.publisher.publish(claim.event);
  } catch (thrown) {
    return recordFailure(claim, toError(thrown), parts);
  }
  // Outside the try: a failed mark is not a failed send, so the row stays in flight, unreported.
  return (await parts.store.markPublished(claim, parts.clock.now())) ? 'PUBLISHED' : null;
}

async function recordFailure(claim: Claim, cause: Error, parts: DeliveryParts): Promise<Outcome | null> {
  const { store, reporter, clock, backoff, maxAttempts } = parts;
  const { attemptCount } = claim;
  const { eventId, eventType, aggregateId, correlationId } = claim.event;
  const facts = { eventId, eventType, aggregateId, correlationId, attemptCount, cause };

  if (attemptCount >= maxAttempts) {
    if (!(await store.markDead(claim, cause, clock.now()))) return null;
    await contain(() =>
      reporter.report(OutboxRelayFailureReport.deadLetter({ ...facts, code: 'OUTBOX_DEAD_LETTER' })),
    );
    return 'DEAD';
  }

  const due = new Date(clock.now().getTime() + backoff(attemptCount));
  if (!(await store.markFailed(claim, cause, due))) return null;
  const retry = { ...facts, code: 'OUTBOX_PUBLISH_FAILED', nextAttemptAt: due.toISOString() } as const;
  await contain(() => reporter.report(OutboxRelayFailureReport.retryableFailure(retry)));
  return 'FAILED';
}
