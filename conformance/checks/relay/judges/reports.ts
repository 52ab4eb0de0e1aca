import type { Finding } from '../../../../reports/model';
import { excerpt } from '../../../support/excerpt';
import { sameId } from '../scenario/events';
import {
  describeFailure,
  failures,
  mayHaveDiedUnsent,
  type Failure,
  type Transcript,
  type Report,
} from '../scenario/transcript';
import { parseInstant } from '../scenario/instant';
import { unless, type Judge } from './judge';
import { leaks } from './leaks';

export const CODES = { FAILED: 'OUTBOX_PUBLISH_FAILED', DEAD: 'OUTBOX_DEAD_LETTER' } as const;

const FIELDS = [
  'code',
  'eventId',
  'eventType',
  'aggregateId',
  'correlationId',
  'attemptCount',
  'nextAttemptAt',
  'cause',
];

export function shown(value: unknown): string {
  return value === undefined ? 'absent' : excerpt(JSON.stringify(value));
}

function forwarded(transcript: Transcript): Failure[] {
  return failures(transcript).filter(({ pass }) => pass.settings.reporter === 'forward');
}

export function oneReportFor(status: Failure['status']): Judge {
  return (transcript) =>
    transcript.events.flatMap((event) => {
      const owed = forwarded(transcript).filter(
        (failure) => failure.event === event && failure.status === status,
      );
      const given = transcript.reports.filter((report) => report.event === event);
      const matching = given.filter((report) => report.fields.code === CODES[status]);
      const mayDieUnsent = status === 'DEAD' && mayHaveDiedUnsent(transcript, event);
      return unless(
        matching.length === owed.length || (mayDieUnsent && matching.length === 1),
        `${owed.length} ${CODES[status]} reports for ${event.label}, one for each time it became ${status}`,
        `${matching.length}; its reports were: ${given.map((report) => shown(report.fields.code)).join(', ') || 'none'}`,
      );
    });
}

export const noUnearnedReport: Judge = (transcript) => [
  ...transcript.reports.flatMap(({ event, fields }) =>
    unless(event, 'each report to name an appended event', `eventId ${shown(fields.eventId)}`),
  ),
  ...transcript.events.flatMap((event) => {
    const given = transcript.reports.filter((report) => report.event === event);
    const owed = forwarded(transcript).filter((failure) => failure.event === event);
    return unless(
      given.length <= owed.length + Number(mayHaveDiedUnsent(transcript, event)),
      `no report for ${event.label} beyond its ${owed.length} recorded failures`,
      `${given.length} reports: ${given.map((report) => shown(report.fields.code)).join(', ')}`,
    );
  }),
];

/** Each failure with the report that it led to: an event's reports come in the order of its failures. */
export function reported(transcript: Transcript): { failure: Failure; report?: Report }[] {
  const unpaired = [...transcript.reports];
  return forwarded(transcript).map((failure) => {
    const index = unpaired.findIndex((report) => report.event === failure.event);
    return { failure, report: index < 0 ? undefined : unpaired.splice(index, 1)[0] };
  });
}

/** A row may keep whole seconds where a report or a log keeps more. */
export function isNextAttempt(value: unknown, { nextAttemptAt }: Failure): boolean {
  const given = parseInstant(value);
  if (given === undefined || nextAttemptAt === undefined)
    return value === undefined && nextAttemptAt === undefined;
  return Math.abs(given - nextAttemptAt) <= (given % 1000 === 0 || nextAttemptAt % 1000 === 0 ? 1000 : 2);
}

export function isAttemptCount(value: unknown, { attempt }: Failure): boolean {
  const count = typeof value === 'number' || typeof value === 'string' ? Number(value) : NaN;
  return attempt === undefined ? count >= 1 : count === attempt;
}

export function expectedNextAttempt({ nextAttemptAt }: Failure): string {
  return nextAttemptAt === undefined ? 'absent' : `the row's, ${new Date(nextAttemptAt).toISOString()}`;
}

export const reportFieldsAreRight: Judge = (transcript) =>
  reported(transcript).flatMap(({ failure, report }): Finding[] => {
    const { event, status } = failure;
    if (!report) return unless(false, `a report with the eventId of ${describeFailure(failure)}`, 'none');
    const field = (name: string, holds: boolean, expected: string): Finding[] =>
      unless(
        holds,
        `${name} to be ${expected} in the report of ${describeFailure(failure)}`,
        shown(report.fields[name]),
      );
    const { code, eventType, aggregateId, correlationId, attemptCount, nextAttemptAt, cause } = report.fields;
    return [
      field('code', code === CODES[status], CODES[status]),
      field('eventType', eventType === event.eventType, event.eventType),
      field('aggregateId', sameId(aggregateId, event.aggregateId), event.aggregateId),
      field('correlationId', sameId(correlationId, event.correlationId), event.correlationId),
      field('attemptCount', isAttemptCount(attemptCount, failure), String(failure.attempt ?? 'at least 1')),
      field('nextAttemptAt', isNextAttempt(nextAttemptAt, failure), expectedNextAttempt(failure)),
      field('cause', typeof cause === 'string' && cause.trim() !== '', 'the error as text'),
    ].flat();
  });

export const reportsCarryNothingElse: Judge = ({ reports, events }) => [
  ...reports.flatMap(({ fields }) => {
    const extra = Object.keys(fields).filter((name) => !FIELDS.includes(name));
    return unless(
      extra.length === 0,
      `only the eight allowed fields in a ${shown(fields.code)} report`,
      `also ${excerpt(extra.join(', '))}`,
    );
  }),
  ...leaks(
    reports.map(({ fields }) => JSON.stringify(fields)),
    events,
    'a report',
  ),
];

export const bothKindsReported: Judge = ({ reports }) =>
  Object.values(CODES).flatMap((code) =>
    unless(
      reports.some(({ fields }) => fields.code === code),
      `a ${code} report to examine`,
      'none arrived',
    ),
  );
