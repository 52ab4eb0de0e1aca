import { requireIdentifier } from './text';

export type OutboxFailureCode = 'OUTBOX_PUBLISH_FAILED' | 'OUTBOX_DEAD_LETTER';

interface ReportFields {
  readonly code: OutboxFailureCode;
  readonly eventId: string;
  readonly eventType: string;
  readonly aggregateId: string;
  readonly correlationId: string;
  readonly attemptCount: number;
  readonly nextAttemptAt?: string | null;
  readonly cause: Error;
}

/** A failed send whose status change has committed. It holds nothing of the message itself. */
export class OutboxRelayFailureReport {
  readonly code: OutboxFailureCode;
  readonly eventId: string;
  readonly eventType: string;
  readonly aggregateId: string;
  readonly correlationId: string;
  readonly attemptCount: number;
  /** RFC 3339 on a retry, and null on a dead letter. Text, because a `Date` can be changed. */
  readonly nextAttemptAt: string | null;
  readonly cause: Error;

  static retryableFailure(
    fields: ReportFields & { readonly nextAttemptAt: string },
  ): OutboxRelayFailureReport {
    requireCode(fields.code, 'OUTBOX_PUBLISH_FAILED');
    if (!isTime(fields.nextAttemptAt)) throw new TypeError('nextAttemptAt must be a time on a retry.');
    return new OutboxRelayFailureReport(fields);
  }

  static deadLetter(fields: ReportFields): OutboxRelayFailureReport {
    requireCode(fields.code, 'OUTBOX_DEAD_LETTER');
    if (fields.nextAttemptAt != null) throw new TypeError('nextAttemptAt must be absent on a dead letter.');
    return new OutboxRelayFailureReport(fields);
  }

  private constructor(fields: ReportFields) {
    for (const name of ['eventId', 'eventType', 'aggregateId', 'correlationId'] as const) {
      requireIdentifier(name, fields[name]);
    }
    if (!Number.isSafeInteger(fields.attemptCount) || fields.attemptCount < 1) {
      throw new TypeError('attemptCount must be a whole number of at least 1.');
    }
    if (!isObject(fields.cause)) throw new TypeError('cause must be an error.');
    this.code = fields.code;
    this.eventId = fields.eventId;
    this.eventType = fields.eventType;
    this.aggregateId = fields.aggregateId;
    this.correlationId = fields.correlationId;
    this.attemptCount = fields.attemptCount;
    this.nextAttemptAt = fields.nextAttemptAt ?? null;
    this.cause = fields.cause;
    Object.freeze(this);
  }
}

function requireCode(code: OutboxFailureCode, expected: OutboxFailureCode): void {
  if (code !== expected) throw new TypeError(`code must be ${expected}.`);
}

function isTime(value: unknown): boolean {
  return typeof value === 'string' && !Number.isNaN(Date.parse(value));
}

function isObject(value: unknown): boolean {
  return typeof value === 'object' && value !== null;
}
