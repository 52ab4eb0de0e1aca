import type { Finding } from '../../../../reports/model';
import { excerpt } from '../../../support/excerpt';
import type { Rows } from '../scenario/rows';
import { ofEvents, type EventSend, type Transcript } from '../scenario/transcript';
import { unless, type Judge } from './judge';

/** A lease counts as run out a little early, since the relay reads its clock at other moments than the suite. */
const LEASE_SHARE = 0.9;

const withFix = (findings: Finding[], fix: string): Finding[] => findings.map((each) => ({ ...each, fix }));

export const nothingInvented: Judge = ({ sends, events, fates }) => {
  const unappended = events.filter((event) => !fates.has(event));
  const findings = sends.flatMap(({ event, value, topic }) => {
    if (!event) {
      // The general publisher is given a payload that no append was.
      return unless(
        unappended.some(({ marker }) => value.includes(marker)),
        'only appended events at the broker',
        `another message on "${excerpt(topic)}": ${excerpt(value.toString())}`,
      );
    }
    const fate = fates.get(event);
    return unless(
      fate === 'committed' || fate === 'unknown',
      `no send of ${event.label}, whose append was ${fate ?? 'never made'}`,
      'it reached the broker',
    );
  });
  return withFix(
    findings,
    'Send only what a pass reads from committed rows. An append that throws must leave none.',
  );
};

export const nothingLost =
  (rows: Rows): Judge =>
  ({ fates, sends }) => {
    const delivered = new Set(sends.flatMap(({ event, result }) => (result === 'returned' ? event : [])));
    const findings = [...fates].flatMap(([event, fate]) =>
      unless(
        fate !== 'committed' || delivered.has(event) || rows.isOpen(event) || rows.status(event) === 'DEAD',
        `committed event ${event.label} to stay in the outbox until a send of it has returned`,
        `${rows.status(event)}, and no send of it returned`,
      ),
    );
    return withFix(
      findings,
      "Finish or delete a row only by its own id, and only after that row's send has returned.",
    );
  };

/** Whether a fault may have kept the first delivery from being marked before the second began. */
function accountedFor({ passes, unfinished }: Transcript, first: EventSend, second: EventSend): boolean {
  const ofFirst = passes.find(({ sends }) => sends.includes(first));
  const outlastedLease = [
    ...passes,
    ...[...unfinished].map((pass) => ({ ...pass, endedAt: second.at })),
  ].some(
    ({ sends, startedAt, endedAt, settings }) =>
      (sends.includes(first) || sends.includes(second)) &&
      endedAt - startedAt >= settings.inFlightTimeoutMs * LEASE_SHARE,
  );
  // A connection that was cut earlier may fail only at the mark.
  const cutShort = (ofFirst?.after.isOpen(first.event) ?? true) && second.disruptions > 0;
  return outlastedLease || cutShort || second.disruptions > first.disruptions;
}

export const duplicatesAreAccountedFor: Judge = (transcript) => {
  const deliveries = ofEvents(transcript.sends).filter(({ result }) => result === 'returned');
  const findings = [...new Set(deliveries.map(({ event }) => event))].flatMap((event) => {
    const own = deliveries.filter((send) => send.event === event);
    const budget = own.filter((send, index) => {
      const earlier = own[index - 1];
      return earlier && accountedFor(transcript, earlier, send);
    }).length;
    return unless(
      own.length <= 1 + budget,
      `at most ${budget} duplicates of ${event.label}, which is what the faults account for`,
      `${own.length} deliveries`,
    );
  });
  return withFix(
    findings,
    'Send a delivered row again only when its mark was lost and its claim has run out.',
  );
};

/** What every scenario is held to, whatever it is about. `rows` is the outbox at its end. */
export const harmJudges = (rows: Rows): Judge[] => [
  nothingInvented,
  nothingLost(rows),
  duplicatesAreAccountedFor,
];
