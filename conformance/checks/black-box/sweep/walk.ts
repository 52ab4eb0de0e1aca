import { Journey, type Ambush } from '../../../harness/sweep/journey';
import type { JourneyName, SweepFault } from '../../../harness/sweep/points';
import { deferred, resolvesWithin } from '../../../support/waiting';
import { carrying, type Verdict } from '../destination/gate';
import type { TestEvent } from '../rig/event-source';
import type { Rig } from '../rig/rig';
import type { Writer } from '../writers/writer';
import { AppendFailed } from '../writers/writers';

/** A killed sender's message is not stored, which is the harder case. */
const AT_A_SEND: Record<SweepFault, Verdict> = {
  error: 'reject',
  cut: 'drop',
  'lost-reply': 'lose-ack',
  kill: 'reject',
  pause: 'accept',
};

/** One event on its way. */
export interface Walk {
  readonly event: TestEvent;
  readonly journey: Journey;
  /** Settles when the writer knows, or the suite has found out, how its transaction ended. */
  readonly written: Promise<void>;
  readonly writer: () => Writer | undefined;
  end(): void;
}

/** Appends an event, and follows it through the writer and every instance. On a retry, its first send fails. */
export function walk(rig: Rig, name: JourneyName, idle: ReadonlySet<string>, ambush?: Ambush): Walk {
  const { events, gate, recorder, settings, writers } = rig.parts;
  const event = events.create(`journey-${recorder.entries.length}`);
  const journey = new Journey([event.id, event.marker], idle, ambush);

  // Polls wait for the commit, so that the first one after it is the one that finds the event.
  const committed = deferred();
  const afterCommit = resolvesWithin(rig.glanceMs, committed.promise).then(() => undefined);
  const undo = rig.instances.map(({ number, proxies: { database } }) => {
    const stop = database.intercept({
      before: ({ opensTransaction }) => (opensTransaction ? afterCommit : undefined),
    });
    journey.follow('relay', database, number);
    return stop;
  });

  let sends = 0;
  const answer = async (from: number, isFirst: boolean): Promise<Verdict> => {
    const fault = await journey.send(from < 0 ? 'writer' : 'relay', from);
    if (fault) return AT_A_SEND[fault];
    return name === 'retry' && isFirst ? 'reject' : 'accept';
  };
  const isPoint = ambush?.point.sql === undefined;
  undo.push(
    gate.add((offer) => (carrying(event)(offer) ? answer(offer.from, ++sends === 1) : undefined), {
      harmless: name === 'first' && !(ambush && isPoint),
    }),
  );

  let writer: Writer | undefined;
  const written = writers
    .begin([event], (taken) => {
      writer = taken;
      // An append in SQL is one transaction of the suite's own making.
      if (!('sql' in settings.append)) journey.follow('writer', taken.database, taken.number);
    })
    .then((transaction) => transaction.end('commit'))
    .catch((error: unknown) => {
      if (!(error instanceof AppendFailed && journey.sprung)) throw error;
    })
    .finally(committed.resolve);
  written.catch(() => undefined); // Reported where it is awaited.
  return {
    event,
    journey,
    written,
    writer: () => writer,
    end() {
      journey.end();
      for (const step of undo) step();
    },
  };
}
