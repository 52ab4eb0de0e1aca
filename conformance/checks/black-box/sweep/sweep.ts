import { plainly, type Explorer } from '../../../harness/sweep/explorer';
import { busy, distinct, isSend, loosely, type Point } from '../../../harness/sweep/points';
import type { Schedule, Step } from '../../../harness/sweep/schedule';
import { READS_A_TABLE } from '../../../harness/sweep/statements';
import { together } from '../../../support/together';
import type { Rig } from '../rig/rig';
import { deadLetters, demandReadableWire, replayCommand, type BlackBoxCheck } from '../scenarios/check';
import { startWithWriters } from '../scenarios/steps';
import { explorerOf } from './explorer-of';

const byKey = ({ place }: Point): string => place.key;

/** Finds the points of the whole cycle. With one instance: whether a rival also reads a row is chance, which no replay could count on. */
async function survey(rig: Rig, explorer: Explorer): Promise<void> {
  const { requests, run, scope, settings } = rig.parts;
  const first = await explorer.survey(undefined, plainly('first'));
  const send = first.find(isSend);
  if (!send) return;
  if (settings.relay.marksRows)
    scope.faults.arm('circumstance', "the recording of the relay's statements", {
      evidence: () => first.some(({ sql }) => sql !== undefined),
      hint: 'The relay must connect to the address that it is given.',
    });
  const opening = (journey: Schedule['journey'], step: Step): Schedule => ({ journey, steps: [step] });
  const bases = {
    later: plainly('later'),
    retry: opening('first', { do: 'error', at: { key: send.place.key } }),
    restart: opening('first', { do: 'kill', at: { key: send.place.key } }),
    'give-up': plainly('give-up'),
    start: opening('idle', { do: 'kill' }),
    reconnect: opening('idle', { do: 'cut' }),
  };
  const look = async (name: keyof typeof bases, applies = true): Promise<Point[]> => {
    if (!applies || !explorer.wants(name)) return [];
    if (name === 'later' || name === 'retry') return busy(await explorer.survey(name, bases[name]));
    const trace = (await explorer.record(name, bases[name], name === 'restart')) ?? [];
    if (name !== 'give-up') return explorer.pointsIn(trace);
    // Giving up begins with the last send. With an event behind it, a statement that met no row may meet one.
    return explorer
      .pointsIn(trace, trace.findLastIndex(isSend))
      .filter((point) => point.isBusy || !explorer.polls.has(byKey(point)))
      .map((point) => ({ ...point, place: { ...point.place, empty: undefined } }));
  };
  const givesUp = settings.promises.poison === 'dead-letter' && (!settings.application || !!run.exploreMs);
  const givingUp = look('give-up', givesUp && !(settings.application && rig.parts.receiver.refusesBySize));
  explorer.addLater('give-up', bases['give-up'], givingUp);
  const [restart = [], later = [], retry = [], start = [], reconnect = []] = await together([
    look('restart'),
    look('later', !!requests?.http.later),
    look('retry'),
    look('start'),
    look('reconnect'),
  ]);

  const polls = explorer.pointsIn(explorer.idling).map(loosely);
  const isPoll = (point: Point): boolean => polls.some((poll) => byKey(poll) === byKey(point));
  const rest = first.filter((point) => !point.isBusy && point.matters);
  // Of a journey's polls, only the one after its last write can differ from an idle one.
  const lastPolls = rest.filter((point) => isPoll(point) && point.place.after).reverse();
  const tail = distinct([...rest.filter((point) => !isPoll(point)), ...lastPolls], byKey);
  explorer.add('first', plainly('first'), busy(first), true);
  // The later request has code of its own, up to its first send.
  explorer.add('later', bases.later, later.slice(0, Math.max(0, later.findIndex(isSend))), true);
  explorer.add('retry', bases.retry, retry, true);
  explorer.add('tail', plainly('first'), tail);
  explorer.add('idle', plainly('idle'), polls);
  for (const [name, points] of [
    ['start', start],
    ['reconnect', reconnect],
  ] as const) {
    // The first poll may set what the later ones go by.
    const own = points.filter(
      (point) => !isPoll(point) || (name === 'start' && point === points.find(isPoll)),
    );
    explorer.add(name, bases[name], own.map(loosely));
  }
  // Last, so that what any start does counts as known.
  explorer.add('restart', bases.restart, busy(restart));
}

export const sweepCheck: BlackBoxCheck = {
  id: 'black-box/sweep',
  level: 'hardening',
  seconds: 60,
  rule: "No harm comes of a fault or another actor's move at any point of the relay's cycle, or of one more fault in its recovery.",
  remedy: 'Make the step in the story safe to fail, to repeat, and to have another commit beside it.',
  async run(rig) {
    await startWithWriters(rig);
    demandReadableWire(rig);
    const { explorer, lore } = explorerOf(rig);
    await explorer.learnIdling(rig.parts.settings.relay.pollIntervalMs >= 1_000);
    for (const { key, sql = '' } of explorer.idling) if (READS_A_TABLE.test(sql)) lore.polls.add(key);
    return explorer.explore(() => survey(rig, explorer));
  },
};

export const replayCheck: BlackBoxCheck = {
  id: 'black-box/replay',
  level: 'hardening',
  seconds: 40,
  rule: "The operator's replay brings each dead letter back and nothing else: beside the relay, twice at once, and after a fault at any of its statements.",
  remedy: 'Make a dead letter due again in one transaction, on condition that it still is one.',
  needs: [replayCommand, deadLetters],
  async run(rig) {
    await rig.start();
    const { explorer } = explorerOf(rig, { check: 'black-box/replay' });
    return explorer.explore(async () => {
      const trace = await explorer.record(undefined, plainly('replay'));
      if (!trace) return;
      rig.parts.scope.faults
        .arm('circumstance', 'a dead letter that the command finds', {
          evidence: () => trace.some(({ landmark }) => landmark),
          hint: 'The relay must give up a refused event within twice recoveryMs, and the command must connect to {{databaseUrl}}.',
        })
        .confirm();
      explorer.add('replay', plainly('replay'), explorer.pointsIn(trace), true);
    });
  },
};
