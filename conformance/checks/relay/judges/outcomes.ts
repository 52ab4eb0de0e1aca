import { excerpt } from '../../../support/excerpt';
import { sameId } from '../scenario/events';
import { describeFailure, failures, ofEvents, type Transcript, type Pass } from '../scenario/transcript';
import { unless, type Judge } from './judge';

function returnedPasses({ passes }: Transcript): Pass[] {
  return passes.filter((pass) => pass.error === undefined);
}

export const returnedIsPublished: Judge = (transcript) =>
  returnedPasses(transcript).flatMap(({ sends, after }) =>
    ofEvents(sends).flatMap(({ event, result, nth }) =>
      unless(
        result !== 'returned' || after.status(event) === 'PUBLISHED',
        `row ${event.label} to be PUBLISHED after send ${nth} returned`,
        after.status(event),
      ),
    ),
  );

export const rejectedIsFailed: Judge = (transcript) =>
  returnedPasses(transcript).flatMap(({ sends, after }) =>
    ofEvents(sends).flatMap(({ event, result, nth }) =>
      unless(
        result !== 'rejected' || ['FAILED', 'DEAD'].includes(after.status(event)),
        `row ${event.label} to be FAILED or DEAD after send ${nth} threw`,
        after.status(event),
      ),
    ),
  );

export const claimsAreSettled: Judge = (transcript) =>
  returnedPasses(transcript).flatMap(({ before, after }) =>
    transcript.events.flatMap((event) =>
      unless(
        after.status(event) !== 'IN_FLIGHT' || before.status(event) === 'IN_FLIGHT',
        `the pass to publish ${event.label}, which it claimed`,
        'the pass returned and left it IN_FLIGHT',
      ),
    ),
  );

/** An entry point may return nothing. One that ever returns outcomes owes them all. */
export const givesOutcomes = ({ passes }: Transcript): boolean => passes.some((pass) => pass.gaveOutcomes);

export const outcomesMatchRows: Judge = (transcript) =>
  (givesOutcomes(transcript) ? returnedPasses(transcript) : []).flatMap(
    ({ sends, outcomes, before, after }) =>
      transcript.events.flatMap((event) => {
        const given = outcomes
          .filter(({ eventId }) => sameId(eventId, event.eventId))
          .map(({ outcome }) => outcome);
        const sent = sends.some((send) => send.event === event);
        const changed = before.status(event) !== after.status(event);
        // A relay may name a row that it set aside, in its own words.
        if (!sent && !given.some((outcome) => ['PUBLISHED', 'FAILED', 'DEAD'].includes(outcome))) return [];
        return unless(
          (sent || changed) && given.length === 1 && given[0] === after.status(event),
          sent || changed
            ? `one outcome, ${after.status(event)}, for ${event.label}`
            : `no outcome for ${event.label}, which the pass did not touch`,
          excerpt(given.join(', ')) || 'none',
        );
      }),
  );

export const diesOnLastAttempt: Judge = (transcript) =>
  failures(transcript).flatMap(({ event, attempt, status, pass }) => {
    const { maxAttempts } = pass.settings;
    const expected = (attempt ?? 0) < maxAttempts ? 'FAILED' : 'DEAD';
    return unless(
      attempt === undefined || status === expected,
      `row ${event.label} to be ${expected} after failed send ${attempt ?? 0} of ${maxAttempts}`,
      status,
    );
  });

export const attemptsAreCounted: Judge = (transcript) =>
  failures(transcript).flatMap((failure) => {
    const count = failure.pass.after.of(failure.event)?.attemptCount;
    return unless(
      failure.attempt === undefined || count === failure.attempt,
      `attempt_count ${failure.attempt ?? 0} after ${describeFailure(failure)}`,
      String(count),
    );
  });
