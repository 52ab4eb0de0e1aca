import { excerpt } from '../../../support/excerpt';
import { ofEvents } from '../scenario/transcript';
import { seconds } from '../scenario/instant';
import type { RowStatus } from '../scenario/rows';
import { unless, type Judge } from './judge';

export const claimedBeforeSend: Judge = ({ sends }) =>
  ofEvents(sends).flatMap(({ event, rows, nth }) =>
    unless(
      rows.status(event) === 'IN_FLIGHT',
      `row ${event.label} to be committed as IN_FLIGHT when send ${nth} arrived`,
      rows.status(event),
    ),
  );

export const withinBatch: Judge = ({ passes, events }) =>
  passes.flatMap(({ before, after, sends, settings }) => {
    const claimed = events.filter(
      (event) =>
        sends.some((send) => send.event === event) ||
        (before.status(event) !== 'IN_FLIGHT' &&
          [after, ...sends.map((send) => send.rows)].some((rows) => rows.status(event) === 'IN_FLIGHT')),
    );
    return unless(
      claimed.length <= settings.batchSize,
      `at most ${settings.batchSize} rows claimed in one pass`,
      `${claimed.length}: ${claimed.map((event) => `${event.label} from ${before.status(event)}`).join(', ')}`,
    );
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

export const notBeforeDue: Judge = ({ passes, toleranceMs }) =>
  passes.flatMap(({ before, sends }) =>
    ofEvents(sends).flatMap(({ event, at }) => {
      const row = before.of(event);
      const earlyMs = row?.status === 'FAILED' ? (row.nextAttemptAt ?? 0) - at : 0;
      return unless(
        earlyMs <= toleranceMs,
        `FAILED row ${event.label} to wait for its next_attempt_at`,
        `it was sent ${seconds(earlyMs)} early`,
      );
    }),
  );

/** For transcripts in which a claim's time is its pass's. Claims of rows that were not sent are not seen. */
export const leaseRespected: Judge = ({ passes, toleranceMs }) =>
  passes.flatMap(({ before, sends, settings }, index) =>
    ofEvents(sends).flatMap(({ event, at }) => {
      if (before.status(event) !== 'IN_FLIGHT') return [];
      const claim = passes
        .slice(0, index)
        .findLast(
          (pass) =>
            pass.before.status(event) !== 'IN_FLIGHT' || pass.sends.some((send) => send.event === event),
        );
      const heldMs = at - (claim?.startedAt ?? 0);
      return unless(
        heldMs + toleranceMs >= settings.inFlightTimeoutMs,
        `IN_FLIGHT row ${event.label} to be left alone for ${seconds(settings.inFlightTimeoutMs)} after its claim`,
        `it was sent again after ${seconds(heldMs)}`,
      );
    }),
  );

export function isFinal(status: RowStatus): Judge {
  return ({ passes, events }) =>
    passes.flatMap(({ before, after, sends }) =>
      events
        .filter((event) => before.status(event) === status)
        .flatMap((event) => {
          const sent = sends.some((send) => send.event === event);
          // A relay may purge what it has delivered.
          const kept = after.status(event) === status || (status === 'PUBLISHED' && !after.of(event));
          return unless(
            !sent && kept,
            `${status} row ${event.label} never to be claimed again`,
            sent ? 'it was sent again' : `it became ${after.status(event)}`,
          );
        }),
    );
}

/** The outbox and the broker carry the appended events and nothing else. */
export const onlyEventsTravel: Judge = ({ sends, passes, events }) => {
  const strayRows = [...passes.map((pass) => pass.after), ...sends.map((send) => send.rows)].flatMap(
    ({ all }) =>
      all.filter(
        (row, index) =>
          !events.some((event) => event.eventId === row.eventId) ||
          all.findIndex(({ eventId }) => eventId === row.eventId) !== index,
      ),
  );
  return [
    ...sends.flatMap(({ event, value, topic }) =>
      unless(
        event &&
          value.includes(event.marker) &&
          !/OUTBOX_(PUBLISH_FAILED|DEAD_LETTER)/.test(value.toString()),
        'only appended events at the broker',
        `another message on "${excerpt(topic)}": ${excerpt(value.toString())}`,
      ),
    ),
    ...unless(
      strayRows.length === 0,
      'one row for each appended event, and no other',
      `an extra row with id ${excerpt(strayRows[0]?.eventId ?? '')}`,
    ),
  ];
};
