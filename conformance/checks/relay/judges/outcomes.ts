import type { Finding } from '../../../../reports/model';
import { excerpt } from '../../../support/excerpt';
import { sameId, type TestEvent } from '../scenario/events';
import { describeFailure, type Pass, type Send, type Transcript } from '../scenario/transcript';
import { eachFailure, eachSend, unless, type Judge } from './judge';

/** Holds each event to a rule, in each pass that returned. */
const afterEachPass =
  (examine: (event: TestEvent, pass: Pass) => Finding[]): Judge =>
  ({ passes, events }) =>
    passes.flatMap((pass) =>
      pass.error === undefined ? events.flatMap((event) => examine(event, pass)) : [],
    );

const leaves = (answer: Send['result'], verb: string, ...statuses: string[]): Judge =>
  eachSend(({ event, result, nth }, { after, error }) => {
    if (error !== undefined || result !== answer) return [];
    const expected = `row ${event.label} to be ${statuses.join(' or ')} after send ${nth} ${verb}`;
    return unless(statuses.includes(after.status(event)), expected, after.status(event));
  });

export const returnedIsPublished = leaves('returned', 'returned', 'PUBLISHED');
export const rejectedIsFailed = leaves('rejected', 'threw', 'FAILED', 'DEAD');

export const claimsAreSettled = afterEachPass((event, { before, after }) => {
  if (after.status(event) !== 'IN_FLIGHT' || before.status(event) === 'IN_FLIGHT') return [];
  const expected = `the pass to publish ${event.label}, which it claimed`;
  return unless(false, expected, 'the pass returned and left it IN_FLIGHT');
});

/** An entry point may return nothing. One that ever returns outcomes owes them all. */
export const givesOutcomes = ({ passes }: Transcript): boolean => passes.some((pass) => pass.gaveOutcomes);

const oneOutcomeEach = afterEachPass((event, { sends, outcomes, before, after }) => {
  const given = outcomes.flatMap(({ eventId, outcome }) => (sameId(eventId, event.eventId) ? outcome : []));
  const sent = sends.some((send) => send.event === event);
  // A relay may name a row that it set aside, in its own words.
  if (!sent && !given.some((outcome) => ['PUBLISHED', 'FAILED', 'DEAD'].includes(outcome))) return [];
  const [status, observed] = [after.status(event), excerpt(given.join(', ')) || 'none'];
  if (!sent && before.status(event) === status)
    return [{ expected: `no outcome for ${event.label}, which the pass did not touch`, observed }];
  const expected = `one outcome, ${status}, for ${event.label}`;
  return unless(given.length === 1 && given[0] === status, expected, observed);
});

export const outcomesMatchRows: Judge = (transcript) =>
  givesOutcomes(transcript) ? oneOutcomeEach(transcript) : [];

export const diesOnLastAttempt = eachFailure(({ event, attempt, status, pass }) => {
  if (attempt === undefined) return [];
  const { maxAttempts } = pass.settings;
  const due = attempt < maxAttempts ? 'FAILED' : 'DEAD';
  const expected = `row ${event.label} to be ${due} after failed send ${attempt} of ${maxAttempts}`;
  return unless(status === due, expected, status);
});

export const attemptsAreCounted = eachFailure((failure) => {
  const count = failure.pass.after.of(failure.event)?.attemptCount;
  const { attempt } = failure;
  if (attempt === undefined) return [];
  const expected = `attempt_count ${attempt} after ${describeFailure(failure)}`;
  return unless(count === attempt, expected, String(count));
});

export const OUTCOME_TABLE = [
  rejectedIsFailed,
  diesOnLastAttempt,
  claimsAreSettled,
  returnedIsPublished,
  outcomesMatchRows,
];
