import { contain } from '../core/contain';
import { describeError } from '../core/errors';
import type { OutboxRelayFailureReport } from '../core/failure-report';
import type { OutboxRelayFailureReportPort } from '../core/ports';
import type { Log } from './log';

const KINDS = {
  OUTBOX_PUBLISH_FAILED: {
    category: 'TRANSIENT_DEPENDENCY',
    outcome: 'FAILED',
    runbook: 'runbook://outbox/publish-failed',
    message: 'An outbox event could not be published and will be retried',
  },
  OUTBOX_DEAD_LETTER: {
    category: 'RETRIES_EXHAUSTED',
    outcome: 'DEAD',
    runbook: 'runbook://outbox/dead-letter',
    message: 'An outbox event used its last attempt and will not be retried',
  },
};

/** The production reporter: one ERROR record for each report. */
export function createFailureLog(log: Log, dependencyName: string): OutboxRelayFailureReportPort {
  function write(report: OutboxRelayFailureReport): void {
    const kind = KINDS[report.code];
    const fields = {
      'error.code': report.code,
      'error.category': kind.category,
      dependency_name: dependencyName,
      dependency_type: 'messaging',
      outcome: kind.outcome,
      event_id: report.eventId,
      event_type: report.eventType,
      aggregate_id: report.aggregateId,
      correlation_id: report.correlationId,
      attempt_count: report.attemptCount,
      runbook_link: kind.runbook,
      ...(report.nextAttemptAt !== null && { next_attempt_at: report.nextAttemptAt }),
      // Not pino's `err`, whose serializer copies every property that a client put on its error.
      stack_trace: describeError(report.cause, { frames: true }),
    };
    log.error(fields, kind.message);
  }
  return { report: (report) => contain(() => write(report)) };
}
