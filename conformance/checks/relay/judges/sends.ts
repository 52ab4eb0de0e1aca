import { excerpt } from '../../../support/excerpt';
import { seconds } from '../scenario/instant';
import type { Row, RowStatus } from '../scenario/rows';
import { ofEvents, type Pass } from '../scenario/transcript';
import { eachSend, unless, type Judge } from './judge';

export const claimedBeforeSend: Judge = ({ sends }) =>
  ofEvents(sends).flatMap(({ event, rows, nth }) => {
    const expected = `row ${event.label} to be committed as IN_FLIGHT when send ${nth} arrived`;
    return unless(rows.status(event) === 'IN_FLIGHT', expected, rows.status(event));
  });

export const withinBatch: Judge = ({ passes, events }) =>
  passes.flatMap(({ before, after, sends, settings }) => {
    const claimed = events.filter(
      (event) =>
        sends.some((send) => send.event === event) ||
        (before.status(event) !== 'IN_FLIGHT' &&
          [after, ...sends.map((send) => send.rows)].some((rows) => rows.status(event) === 'IN_FLIGHT')),
    );
    const expected = `at most ${settings.batchSize} rows claimed in one pass`;
    const observed = `${claimed.length}: ${claimed.map((event) => `${event.label} from ${before.status(event)}`).join(', ')}`;
    return unless(claimed.length <= settings.batchSize, expected, observed);
  });

export const gateHolds: Judge = ({ sends, events }) =>
  ofEvents(sends).flatMap(({ event, rows }, index, all) => {
    const earlier = events.find(
      (other) => other.aggregateId === event.aggregateId && other.micros < event.micros && rows.isOpen(other),
    );
    if (!earlier) return [];
    // Where only the earlier one's mark was missing, the order was kept.
    const hadGone = all.slice(0, index).some((send) => send.event === earlier && send.result === 'returned');
    return {
      expected: `${event.label} to wait for ${earlier.label}, which occurred earlier on its aggregate`,
      observed: `it was sent while that row was ${rows.status(earlier)}`,
      harm: hadGone ? undefined : 'reordered',
    };
  });

export const notBeforeDue = eachSend(({ event, at }, { before }, { toleranceMs }) => {
  const row = before.of(event);
  const earlyMs = row?.status === 'FAILED' ? (row.nextAttemptAt ?? 0) - at : 0;
  const expected = `FAILED row ${event.label} to wait for its next_attempt_at`;
  return unless(earlyMs <= toleranceMs, expected, `it was sent ${seconds(earlyMs)} early`);
});

/** For transcripts in which a claim's time is its pass's. Claims of rows that were not sent are not seen. */
export const leaseRespected = eachSend(({ event, at }, pass, { passes, toleranceMs }) => {
  if (pass.before.status(event) !== 'IN_FLIGHT') return [];
  const claims = ({ before, sends }: Pass): boolean =>
    before.status(event) !== 'IN_FLIGHT' || sends.some((send) => send.event === event);
  const heldMs = at - (passes.slice(0, passes.indexOf(pass)).findLast(claims)?.startedAt ?? 0);
  const leaseMs = pass.settings.inFlightTimeoutMs;
  const expected = `IN_FLIGHT row ${event.label} to be left alone for ${seconds(leaseMs)} after its claim`;
  return unless(heldMs + toleranceMs >= leaseMs, expected, `it was sent again after ${seconds(heldMs)}`);
});

export const isFinal =
  (status: RowStatus): Judge =>
  ({ passes, events }) =>
    passes.flatMap(({ before, after, sends }) =>
      events.flatMap((event) => {
        if (before.status(event) !== status) return [];
        const expected = `${status} row ${event.label} never to be claimed again`;
        if (sends.some((send) => send.event === event)) return { expected, observed: 'it was sent again' };
        // A relay may purge what it has delivered.
        const kept = after.status(event) === status || (status === 'PUBLISHED' && !after.of(event));
        return unless(kept, expected, `it became ${after.status(event)}`);
      }),
    );

/** A report that names no event is `invented`, which the judge of harm finds. This finds the others. */
export const onlyEventsTravel: Judge = ({ sends, passes, events }) => {
  const isStray = ({ eventId }: Row, index: number, all: readonly Row[]): boolean =>
    !events.some((event) => event.eventId === eventId) ||
    all.findIndex((row) => row.eventId === eventId) !== index;
  const views = [...passes.map((pass) => pass.after), ...sends.map((send) => send.rows)];
  const [stray] = views.flatMap(({ all }) => all.filter(isStray));
  const report = sends.find(({ value }) => /OUTBOX_(PUBLISH_FAILED|DEAD_LETTER)/.test(value.toString()));
  const message = `another message on "${excerpt(report?.topic ?? '')}": ${excerpt(String(report?.value))}`;
  const row = `an extra row with id ${excerpt(stray?.eventId ?? '')}`;
  return [
    ...unless(!report, 'only appended events at the broker', message),
    ...unless(!stray, 'one row for each appended event, and no other', row),
  ];
};
