import { Player } from '../../../harness/sweep/player';
import { demandReadableWire, type BlackBoxCheck } from '../scenarios/check';
import { startWithWriters } from '../scenarios/steps';
import { trackOf } from './track';

const MOST_LANES = 4;

export const sweepCheck: BlackBoxCheck = {
  id: 'black-box/sweep',
  level: 'hardening',
  seconds: 40,
  rule: "An error, a cut, a lost reply, a kill, a pause or another commit at any statement or send of an event's journey does no harm.",
  remedy: 'Make the named step safe to fail, repeat or never return. The Rerun line tries that one point.',
  async run(rig) {
    const { pace, run, scope, settings } = rig.parts;
    await rig.start();
    demandReadableWire(rig);
    // Measured first, while the relay itself makes every send.
    await pace.lease(rig);
    rig.parts.gate.leavesToRelay = false;
    // Recorded with one instance: whether a rival also reads the row is chance, which no replay could count on.
    const player = new Player(trackOf(rig));
    await player.learnIdling();
    // An append driver does nothing else, and an application may.
    const dedicated = settings.application ? [] : ['writer'];
    const points = [
      ...(await player.survey('first', dedicated)),
      ...(await player.survey('retry', dedicated)),
    ];
    // A lone instance may take back at its start what it held when it died. No other journey reaches those steps.
    const recovery = settings.promises.instances === 'one' ? await player.survey('restart') : [];
    points.push(...recovery.filter(({ key }) => !points.some((point) => point.key === key)));
    // The later request has code of its own, up to its first send.
    const later = rig.parts.requests?.http.later ? await player.survey('later') : [];
    points.push(
      ...later.slice(
        0,
        Math.max(
          0,
          later.findIndex(({ sql }) => sql === undefined),
        ),
      ),
    );
    await rig.scaleTo(2);
    if (rig.instances.length > 1) await player.learnIdling();
    if (settings.relay.marksRows)
      scope.faults.arm('circumstance', "the recording of the relay's statements", {
        evidence: () => points.some(({ sql }) => sql !== undefined),
        hint: 'The relay must connect to the address that it is given.',
      });
    return player.sweep({
      points,
      only: run.point,
      applies: ({ actor, sql }, fault) => fault !== 'commit' || (actor !== 'writer' && sql !== undefined),
      lanes: Math.min(rig.parts.width, MOST_LANES),
      async another() {
        const other = await rig.parts.another();
        await startWithWriters(other);
        // A second instance is there to take over from one that is paused or killed.
        await other.scaleTo(2);
        return trackOf(other);
      },
    });
  },
};
