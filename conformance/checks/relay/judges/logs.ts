import type { Finding } from '../../../../reports/model';
import { excerpt } from '../../../support/excerpt';
import { sameId } from '../scenario/events';
import {
  describeFailure,
  failures,
  mayHaveDiedUnsent,
  type Failure,
  type Transcript,
} from '../scenario/transcript';
import { unless } from './judge';
import { leaks } from './leaks';
import { countedRecords, isAbout, messageOf, type LogRecord } from './log-records';
import { CODES, expectedNextAttempt, isAttemptCount, isNextAttempt, shown } from './reports';

export type LogJudge = (transcript: Transcript, lines: readonly string[]) => Finding[];

const RUNBOOKS = { FAILED: 'runbook://outbox/publish-failed', DEAD: 'runbook://outbox/dead-letter' };
const LONGEST_MESSAGE = 500;
const CAUSE_FIELD =
  /^(err|error(?!\.(code|category)$)|exception|exc_\w+|cause|stack|stack_?trace|thrown|throwable|traceback)(\.|$)/i;
const FIXED_FIELD =
  /^(msg|message|error\.(code|category)|dependency_(name|type)|outcome|event_(id|type)|aggregate_id|correlation_id|runbook_link)$/;

function logged(transcript: Transcript): Failure[] {
  return failures(transcript).filter(({ pass }) => pass.settings.reporter === 'production');
}

function errorRecords(transcript: Transcript, lines: readonly string[]): LogRecord[] {
  return countedRecords(lines, transcript.events).filter(({ severity }) => severity === 'error');
}

/** Gives `examine` each failure with its record: an event's records come in the order of its failures. */
export function eachRecord(examine: (record: LogRecord, failure: Failure) => Finding[]): LogJudge {
  return (transcript, lines) => {
    const unpaired = errorRecords(transcript, lines);
    return logged(transcript).flatMap((failure) => {
      const index = unpaired.findIndex((record) => isAbout(record, failure.event));
      const [record] = index < 0 ? [] : unpaired.splice(index, 1);
      return record
        ? examine(record, failure)
        : unless(false, `an ERROR record of ${describeFailure(failure)}`, 'none');
    });
  };
}

export const oneErrorForEachFailure: LogJudge = (transcript, lines) => {
  const counted = countedRecords(lines, transcript.events);
  const strays = errorRecords(transcript, lines).filter(
    (record) => !transcript.events.some((event) => isAbout(record, event)),
  );
  return [
    ...transcript.events.flatMap((event) => {
      const owed = logged(transcript).filter((failure) => failure.event === event).length;
      const levels = counted.filter((record) => isAbout(record, event)).map(({ severity }) => severity);
      const errors = levels.filter((level) => level === 'error').length;
      return unless(
        errors === owed || (errors === owed + 1 && mayHaveDiedUnsent(transcript, event)),
        `${owed} ERROR records for ${event.label}, one for each failure`,
        `${errors}; the levels of its JSON records: ${levels.join(', ') || 'it has none'}`,
      );
    }),
    ...strays.map(({ text }) => ({
      expected: 'no ERROR record with an OUTBOX_ code but those of failures',
      observed: excerpt(text, 300),
    })),
  ];
};

export const noExtraWarning: LogJudge = (transcript, lines) =>
  countedRecords(lines, transcript.events)
    .filter(({ severity }) => severity === 'warn' || severity === 'fatal')
    .map(({ text, severity }) => ({
      expected: 'no record above INFO but the one ERROR for each failure',
      observed: `a ${severity.toUpperCase()} record: ${excerpt(text, 300)}`,
    }));

export const silentOnSuccess: LogJudge = ({ events, sends }, lines) => {
  const smooth = events.filter(
    (event) => !sends.some((send) => send.event === event && send.result !== 'returned'),
  );
  return countedRecords(lines, smooth)
    .filter((record) => record.severity === 'quiet' && smooth.some((event) => isAbout(record, event)))
    .map(({ text }) => ({
      expected: 'no record, at any level, of an event that was delivered at once',
      observed: excerpt(text, 300),
      fix: 'Count successes in a metric, and keep the outbox publisher silent.',
    }));
};

export const logFieldsAreRight = eachRecord(({ fields }, failure) => {
  const { event, status, pass } = failure;
  const field = (name: string, holds: (value: unknown) => boolean, expected: string): Finding[] =>
    unless(
      holds(fields.get(name)),
      `${name} to be ${expected} in the record of ${describeFailure(failure)}`,
      shown(fields.get(name)),
    );
  const text = (name: string, expected: string): Finding[] =>
    field(name, (value) => value === expected, expected);
  const id = (name: string, expected: string): Finding[] =>
    field(name, (value) => sameId(value, expected), expected);
  return [
    text('error.code', CODES[status]),
    field(
      'error.category',
      (value) => typeof value === 'number' || (typeof value === 'string' && value.trim() !== ''),
      'not blank',
    ),
    text('dependency_name', pass.settings.selectedBroker.trim() || 'disabled'),
    text('dependency_type', 'messaging'),
    text('outcome', status),
    id('event_id', event.eventId),
    text('event_type', event.eventType),
    id('aggregate_id', event.aggregateId),
    id('correlation_id', event.correlationId),
    field(
      'attempt_count',
      (value) => isAttemptCount(value, failure),
      String(failure.attempt ?? 'at least 1'),
    ),
    text('runbook_link', RUNBOOKS[status]),
    field('next_attempt_at', (value) => isNextAttempt(value, failure), expectedNextAttempt(failure)),
  ].flat();
});

/** All of a record that could be its cause, with the fields of a usual name first. */
export function textBesideFields({ fields }: LogRecord): string {
  return [...fields]
    .filter(([name]) => !FIXED_FIELD.test(name))
    .sort(([one], [other]) => Number(CAUSE_FIELD.test(other)) - Number(CAUSE_FIELD.test(one)))
    .map(([, value]) => (typeof value === 'string' ? value : JSON.stringify(value)))
    .join(' ');
}

function fieldsHolding({ fields }: LogRecord, text: string): string[] {
  return [...fields].filter(([, value]) => JSON.stringify(value).includes(text)).map(([name]) => name);
}

/**
 * The cause is wherever any record quotes a broker's error. A relay may scrub the cause's message,
 * and a sentinel's is unknown, so a field with a usual name counts too.
 */
export const causeIsAttached: LogJudge = (transcript, lines) => {
  const quoting = errorRecords(transcript, lines)
    .flatMap((record) => transcript.sends.flatMap(({ errorToken }) => fieldsHolding(record, errorToken)))
    .filter((name) => !FIXED_FIELD.test(name));
  const isCause = (name: string): boolean => quoting.includes(name) || CAUSE_FIELD.test(name);
  return eachRecord((record, failure) =>
    unless(
      [...record.fields].some(([name, value]) => isCause(name) && value !== ''),
      `the cause attached to the record of ${describeFailure(failure)}`,
      excerpt(record.text, 500),
    ),
  )(transcript, lines);
};

export const nothingDerivedFromCause = eachRecord((record, failure) => {
  const holders = fieldsHolding(record, failure.send.errorToken);
  const places = new Set(holders.map((name) => name.split('.')[0]));
  // Where only one field holds the text, that field is this logger's place for the cause.
  const derived = holders.filter(
    (name) => FIXED_FIELD.test(name) || (places.size > 1 && !CAUSE_FIELD.test(name)),
  );
  const { length } = messageOf(record);
  return [
    ...unless(
      derived.length === 0,
      `the exception's text only in the cause, in the record of ${describeFailure(failure)}`,
      `it is in ${derived.join(', ')}`,
    ),
    ...unless(
      length <= LONGEST_MESSAGE,
      `a message of at most ${LONGEST_MESSAGE} characters`,
      `${length} characters`,
    ),
  ];
});

export const noLeak: LogJudge = ({ events }, lines) => leaks(lines, events, 'any log');
