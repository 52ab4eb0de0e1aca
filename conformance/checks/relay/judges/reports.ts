import { excerpt } from '../../../support/excerpt';
import { describeFailure, failures, mayHaveDiedUnsent } from '../scenario/transcript';
import type { Failure, Transcript } from '../scenario/transcript';
import { unless, type Judge } from './judge';
import { leaks } from './leaks';
import { anId, attemptOf, CODES, isFilled, nextAttemptOf, paired, shown, wrongFields } from './notices';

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

const forwarded = (transcript: Transcript, event: Failure['event']): Failure[] =>
  failures(transcript, 'forward').filter((failure) => failure.event === event);

export function oneReportFor(status: Failure['status']): Judge {
  return (transcript) =>
    transcript.events.flatMap((event) => {
      const owed = forwarded(transcript, event).filter((one) => one.status === status);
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
    const owed = forwarded(transcript, event);
    return unless(
      given.length <= owed.length + Number(mayHaveDiedUnsent(transcript, event)),
      `no report for ${event.label} beyond its ${owed.length} recorded failures`,
      `${given.length} reports: ${given.map((report) => shown(report.fields.code)).join(', ')}`,
    );
  }),
];

export const reported = (transcript: Transcript) =>
  paired(failures(transcript, 'forward'), transcript.reports, (report, event) => report.event === event);

export const reportFieldsAreRight: Judge = (transcript) =>
  reported(transcript).flatMap(({ failure, notice }) => {
    if (!notice) return unless(false, `a report with the eventId of ${describeFailure(failure)}`, 'none');
    return wrongFields('report', failure, notice.fields, {
      code: CODES[failure.status],
      eventType: failure.event.eventType,
      aggregateId: anId(failure.event.aggregateId),
      correlationId: anId(failure.event.correlationId),
      attemptCount: attemptOf(failure),
      nextAttemptAt: nextAttemptOf(failure),
      cause: ['the error as text', isFilled],
    });
  });

export const reportsCarryNothingElse: Judge = ({ reports, events }) => {
  const extras = reports.flatMap(({ fields }) => {
    const extra = Object.keys(fields).filter((name) => !FIELDS.includes(name));
    const expected = `only the eight allowed fields in a ${shown(fields.code)} report`;
    return unless(extra.length === 0, expected, `also ${excerpt(extra.join(', '))}`);
  });
  const texts = reports.map(({ fields }) => JSON.stringify(fields));
  return [...extras, ...leaks(texts, events, 'a report')];
};

export const bothKindsReported: Judge = ({ reports }) =>
  Object.values(CODES)
    .filter((code) => !reports.some(({ fields }) => fields.code === code))
    .map((code) => ({ expected: `a ${code} report to examine`, observed: 'none arrived' }));
