import { demand, LeftOut } from '../../../harness/check';
import { ageRows, tablesHolding } from '../../../harness/database/age-rows';
import { times } from '../../../support/times';
import { carrying } from '../destination/gate';
import { AppendFailed } from '../writers/writers';
import { chosenEvents, eventTypes, marks, restFlows, retention, type BlackBoxCheck } from './check';

const AGE_DAYS = 45;
const CLEAN_UP_MS = 2_000;

export const oldRows: BlackBoxCheck = {
  id: 'black-box/old-rows',
  level: 'hardening',
  rule: 'Clean-up spares events that are weeks old and still unsent.',
  remedy: 'Delete by state as well as by age, and let no query pass over rows for being old.',
  needs: [marks],
  async run(rig) {
    const { database, scope } = rig.parts;
    const relay = await rig.start();
    // One whose send has failed, and others that were never tried.
    const failed = await rig.commitAndHold('a');
    const stopping = rig.stopWithUnsent(relay, async () => {
      for (const aggregate of ['a', 'b', 'b', 'b', 'c']) await rig.commit(aggregate);
    });
    failed.release('reject');
    await stopping.finally(rig.parts.gate.add(() => 'reject'));
    await ageRows(database, scope, AGE_DAYS);
    const hold = rig.hold(() => true);
    relay.start();
    await rig.awaitFault(hold.fault);
    await rig.watchFor('a clean-up', CLEAN_UP_MS + rig.glanceMs);
    hold.release('reject');
    return rig.conclude();
  },
};

export const finishedRows: BlackBoxCheck = {
  id: 'black-box/retention',
  level: 'hardening',
  rule: 'Once the promised retention has passed, no table holds a delivered payload.',
  remedy: 'Delete delivered rows by their age, at start-up and on a timer. See that the timer is started.',
  needs: [retention, chosenEvents],
  async run(rig) {
    const { database, scope, settings } = rig.parts;
    const relay = await rig.start();
    const event = await rig.commit('a');
    await rig.conclude();
    await relay.stop(rig.recoveryMs);
    let holding = await tablesHolding(database, event.marker);
    if (holding.length > 0)
      await ageRows(database, scope, 1 + Math.ceil((settings.promises.retentionMs ?? 0) / 86_400_000));
    relay.start();
    await rig.until(async () => {
      await rig.watchFor('a clean-up');
      return (holding = await tablesHolding(database, event.marker)).length === 0;
    });
    demand(
      holding.length === 0,
      'no delivered payload past its retention',
      `one is still in ${holding.join(', ')}`,
      'wasteful',
    );
    return rig.conclude();
  },
};

export const lookAlikes: BlackBoxCheck = {
  id: 'black-box/look-alikes',
  level: 'hardening',
  rule: 'Events with equal payloads and different ids each have their own fate.',
  remedy: 'Find, mark and de-duplicate an event by its id, never by its content.',
  needs: [chosenEvents],
  async run(rig) {
    const { events, log, writers } = rig.parts;
    await rig.start();
    if (!log.entries.some((entry) => entry.type === 'delivery' && entry.carriesId))
      throw new LeftOut('the relay passes on no event id, by which look-alikes could be told apart');
    const first = events.create('a');
    await writers.write([first, events.create('a', { like: first })]);
    await rig.drain();
    await rig.commit('a', { like: first });
    await rig.drain();

    const failing = events.create('b');
    const hold = rig.hold(carrying(failing));
    const other = events.create('c', { like: failing });
    await writers.write([other, failing]);
    await rig.awaitFault(hold.fault);
    await rig.watchFor("the other's mark");
    hold.release('reject');
    return rig.conclude();
  },
};

export const unknownEventType: BlackBoxCheck = {
  id: 'black-box/unknown-event-type',
  level: 'hardening',
  rule: 'An event of a type that this release does not know holds back no other aggregate.',
  remedy:
    "Decode and route each row by itself, after the claim has committed, and fail only that row's send.",
  needs: [eventTypes, restFlows],
  async run(rig) {
    const { events, log, writers } = rig.parts;
    await rig.start();
    // As a probe it is not owed: it may be sent, retried or set aside.
    const unknown = events.create('newer', { role: 'probe', eventType: 'KnownOnlyToALaterRelease' });
    const around = times(4, (index) => events.create(`known-${index}`));
    await writers.write([...around.slice(0, 2), unknown, ...around.slice(2)]).catch((error: unknown) => {
      if (!(error instanceof AppendFailed)) throw error;
      error.explained = true;
      throw new LeftOut('the append itself refuses an unknown event type');
    });
    await rig.drain();
    await rig.commit('later');
    const observation = await rig.concludeAlive('an unknown event type');
    return {
      summary: `the unknown event was ${log.deliveriesOf(unknown) > 0 ? '' : 'not '}sent; ${observation.summary ?? ''}`,
    };
  },
};
