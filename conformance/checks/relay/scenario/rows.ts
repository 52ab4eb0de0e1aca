import { DriverFault } from '../../../driver/driver-fault';
import { demand } from '../../../harness/check';
import type { TestDatabase, TextRow } from '../../../harness/database/test-database';
import { excerpt } from '../../../support/excerpt';
import type { TestEvent } from './events';
import { parseInstant } from './instant';

const STATUSES = ['PENDING', 'IN_FLIGHT', 'PUBLISHED', 'FAILED', 'DEAD'] as const;
const COLUMNS = ['event_id', 'status', 'attempt_count', 'next_attempt_at'];

export type RowStatus = (typeof STATUSES)[number];

export interface Row {
  readonly eventId: string;
  readonly status: RowStatus;
  readonly attemptCount: number;
  readonly nextAttemptAt?: number;
}

/** The outbox at one moment, as another connection sees it. */
export class Rows {
  readonly all: readonly Row[];
  private readonly byId: ReadonlyMap<string, Row>;

  constructor({ fields, rows }: Awaited<ReturnType<TestDatabase['query']>>) {
    const missing = COLUMNS.filter((column) => !fields.some(({ name }) => name === column));
    if (missing.length > 0) {
      throw new DriverFault(`rowsQuery to return ${COLUMNS.join(', ')}`, `no ${missing.join(', no ')}`);
    }
    this.all = rows.map(readRow);
    this.byId = new Map(this.all.toReversed().map((row) => [row.eventId, row]));
  }

  of(event: TestEvent): Row | undefined {
    return this.byId.get(event.eventId);
  }

  status(event: TestEvent): RowStatus | 'no row' {
    return this.of(event)?.status ?? 'no row';
  }

  /** Whether the row still has a send ahead of it. */
  isOpen(event: TestEvent): boolean {
    return ['PENDING', 'IN_FLIGHT', 'FAILED'].includes(this.status(event));
  }

  /** `when` completes "row … to be in that status". */
  demand(event: TestEvent, verb: 'be' | 'stay', status: RowStatus, when: string): void {
    const observed = this.status(event);
    demand(observed === status, `row ${event.label} to ${verb} ${status} ${when}`, observed);
  }

  describe(event: TestEvent): string {
    const row = this.of(event);
    return row ? `${row.status} with attempt count ${row.attemptCount}` : 'no row';
  }
}

function readRow(row: TextRow): Row {
  const status = STATUSES.find((known) => known === row.status?.trim());
  const expected = `rowsQuery to give a status among ${STATUSES.join(', ')}`;
  if (!status) throw new DriverFault(expected, excerpt(String(row.status)));
  return {
    eventId: String(row.event_id).trim().toLowerCase(),
    status,
    attemptCount: Number(row.attempt_count),
    nextAttemptAt: parseInstant(row.next_attempt_at),
  };
}
