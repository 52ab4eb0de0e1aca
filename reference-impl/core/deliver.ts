import type { Backoff } from './backoff';
import { contain } from './contain';
import { toError } from './errors';
import { OutboxRelayFailureReport } from './failure-report';
import type { Claim, Clock, OutboxPublisher, OutboxRelayFailureReportPort, OutboxStore, Run } from './ports';

export type Outcome = 'PUBLISHED' | 'FAILED' | 'DEAD';

export interface DeliveryParts {
  readonly store: OutboxStore;
  readonly publisher: OutboxPublisher;
  readonly reporter: OutboxRelayFailureReportPort;
  readonly clock: Clock;
  readonly backoff: Backoff;
  readonly maxAttempts: number;
}

/** Sends a leading part of the run, and records the result of each. Null means that the claim was taken over meanwhile. */
export async function deliver(run: Run<Claim>, parts: DeliveryParts): Promise<(Outcome | null)[]> {
  const { publisher, store, clock } = parts;
  const [first, ...rest] = run;
  if (first.unread) return [await recordFailure(first, first.unread, parts)];
  let sent = 1;
  try {
    if (rest.length > 0 && publisher.publish.inOrder)
      sent = await publisher.publish.inOrder([first.event, ...rest.map(({ event }) => event)]);
    else await publisher.publish(first.event);
  } catch (thrown) {
    return [await recordFailure(first, toError(thrown), parts)];
  }
  // Outside the try: a failed mark is not a failed send, so the row stays in flight, unreported.
  const marked = await Promise.all(
    run.slice(0, sent).map((claim) => store.markPublished(claim, clock.now())),
  );
  return marked.map((isMarked) => (isMarked ? 'PUBLISHED' : null));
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
