import type { Finding } from '../../../../reports/model';
import { excerpt } from '../../../support/excerpt';
import type { RelayWorker } from '../scenario/relay-worker';
import { describeFailure, failures, mayHaveDiedUnsent } from '../scenario/transcript';
import type { Failure, Transcript } from '../scenario/transcript';
import { demandFew, unless } from './judge';
import { leaks } from './leaks';
import { countedRecords, isAbout, messageOf, type LogRecord } from './log-records';
import { anId, attemptOf, CODES, isFilled, nextAttemptOf, paired, wrongFields } from './notices';

export type LogJudge = (transcript: Transcript, lines: readonly string[]) => Finding[];

const RUNBOOKS = { FAILED: 'runbook://outbox/publish-failed', DEAD: 'runbook://outbox/dead-letter' };
const LONGEST_MESSAGE = 500;
const CAUSE_FIELD =
  /^(err|error(?!\.(code|category)$)|exception|exc_\w+|cause|stack|stack_?trace|thrown|throwable|traceback)(\.|$)/i;
const FIXED_FIELD =
  /^(msg|message|error\.(code|category)|dependency_(name|type)|outcome|event_(id|type)|aggregate_id|correlation_id|runbook_link)$/;

function errorRecords(transcript: Transcript, lines: readonly string[]): LogRecord[] {
  return countedRecords(lines, transcript.events).filter(({ severity }) => severity === 'error');
}

export function eachRecord(examine: (record: LogRecord, failure: Failure) => Finding[]): LogJudge {
  return (transcript, lines) =>
    paired(failures(transcript, 'production'), errorRecords(transcript, lines), isAbout).flatMap(
      ({ failure, notice }) =>
        notice
          ? examine(notice, failure)
          : unless(false, `an ERROR record of ${describeFailure(failure)}`, 'none'),
    );
}

export const oneErrorForEachFailure: LogJudge = (transcript, lines) => {
  const counted = countedRecords(lines, transcript.events);
  const strays = errorRecords(transcript, lines).filter(
    (record) => !transcript.events.some((event) => isAbout(record, event)),
  );
  return [
    ...transcript.events.flatMap((event) => {
      const owed = failures(transcript, 'production').filter((failure) => failure.event === event).length;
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
  return wrongFields('record', failure, Object.fromEntries(fields), {
    'error.code': CODES[status],
    'error.category': ['not blank', (value) => typeof value === 'number' || isFilled(value)],
    dependency_name: pass.settings.selectedBroker.trim() || 'disabled',
    dependency_type: 'messaging',
    outcome: status,
    event_id: anId(event.eventId),
    event_type: event.eventType,
    aggregate_id: anId(event.aggregateId),
    correlation_id: anId(event.correlationId),
    attempt_count: attemptOf(failure),
    runbook_link: RUNBOOKS[status],
    next_attempt_at: nextAttemptOf(failure),
  });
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
  return eachRecord(({ fields, text }, failure) => {
    const hasCause = [...fields].some(([name, value]) => isCause(name) && value !== '');
    const expected = `the cause attached to the record of ${describeFailure(failure)}`;
    return unless(hasCause, expected, excerpt(text, 500));
  })(transcript, lines);
};

export const nothingDerivedFromCause = eachRecord((record, failure) => {
  const holders = fieldsHolding(record, failure.send.errorToken);
  const places = new Set(holders.map((name) => name.split('.')[0]));
  // Where only one field holds the text, that field is this logger's place for the cause.
  const derived = holders.filter(
    (name) => FIXED_FIELD.test(name) || (places.size > 1 && !CAUSE_FIELD.test(name)),
  );
  const { length } = messageOf(record);
  const onlyInCause = `the exception's text only in the cause, in the record of ${describeFailure(failure)}`;
  const short = `a message of at most ${LONGEST_MESSAGE} characters`;
  return [
    ...unless(derived.length === 0, onlyInCause, `it is in ${derived.join(', ')}`),
    ...unless(length <= LONGEST_MESSAGE, short, `${length} characters`),
  ];
});

export const noLeak: LogJudge = ({ events }, lines) => leaks(lines, events, 'any log');

/** Puts all that a worker has logged to the judges. */
export async function judgeLog(
  worker: RelayWorker,
  judges: LogJudge[],
  transcript = worker.scenario.transcript,
) {
  const lines = await worker.logLines();
  demandFew(judges.flatMap((each) => each(transcript, lines)));
  return { summary: `${lines.length} log lines` };
}
