import type { Finding } from '../../../../reports/model';
import { excerpt } from '../../../support/excerpt';
import { describeFailure, type Failure, type Transcript } from '../scenario/transcript';
import { unless } from './judge';
import { eachRecord, textBesideFields } from './logs';
import { reported } from './reports';

const FIX =
  "Hand the broker's own error to the report and to the logger. If you scrub its message, keep its type.";
/** Any error at all has one of these types, so they tell nothing of where it came from. */
const BASE_TYPE = /^(Error|Exception|RuntimeException|RuntimeError|Throwable)$/;
/** Only a checked exception, in Java, has to be wrapped. */
const UNCHECKED = /(Error|RuntimeException|IllegalStateException)$/;
const TYPE = /\w*(?:Error|Exception)\b/g;

/** The types of error named on the way to this text, the outermost first. */
function typesBefore(text: string, token: string): string[] {
  const end = text.indexOf(token);
  const before = text.slice(Math.max(0, end - 2_000), Math.max(0, end));
  return before.match(new RegExp(`${TYPE.source}(?=:)`, 'g')) ?? [];
}

/** The broker's own error, by its text or else by its type, is the cause in each report and each record. */
export function causeIsTheBrokers(transcript: Transcript, lines: readonly string[]): Finding[] {
  const tokens = transcript.sends.map(({ errorToken }) => errorToken);
  const reports = reported(transcript).flatMap(({ failure, notice }) =>
    typeof notice?.fields.cause === 'string' ? [{ failure, cause: notice.fields.cause }] : [],
  );
  // The suite knows the type that a driver throws only from wherever it stands before the text.
  const types = [...lines, ...reports.map(({ cause }) => cause)]
    .flatMap((text) => tokens.flatMap((token) => typesBefore(text, token).slice(-1)))
    .filter((type) => !BASE_TYPE.test(type));
  const isTheBrokers = (cause: string, failure: Failure, place: string): Finding[] =>
    unless(
      cause.includes(failure.send.errorToken) ||
        (!tokens.some((token) => cause.includes(token)) &&
          cause.match(TYPE)?.some((type) => types.includes(type))),
      `the broker's own error, by its text or its type, as the cause in the ${place} of ${describeFailure(failure)}`,
      excerpt(cause) || 'no cause',
    );
  const isUnwrapped = (cause: string, failure: Failure): Finding[] => {
    const [outer, ...inner] = typesBefore(cause, failure.send.errorToken);
    const expected = `an unchecked error of the broker to reach the report of ${describeFailure(failure)} unwrapped`;
    const observed = `it is inside ${outer ?? ''}: ${excerpt(cause)}`;
    return unless(!UNCHECKED.test(inner.at(-1) ?? ''), expected, observed);
  };
  const inRecords = eachRecord((record, failure) =>
    isTheBrokers(textBesideFields(record), failure, 'record'),
  );
  return reports
    .flatMap(({ failure, cause }) => [
      ...isTheBrokers(cause, failure, 'report'),
      ...isUnwrapped(cause, failure),
    ])
    .concat(inRecords(transcript, lines))
    .map((finding) => ({ ...finding, fix: FIX }));
}
