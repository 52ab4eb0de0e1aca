import type { JourneyStep } from '../../../harness/sweep/journey';
import { Player } from '../../../harness/sweep/player';
import type { Point, SweepFault } from '../../../harness/sweep/points';
import type { RelayCheck } from '../scenario/scenario';
import { trackOf } from './track';

/**
 * A new process is dear, so a kill is tried only where it leaves a state of its own: after a send, and after a
 * transaction that is not the journey's last. One inside a transaction leaves what the kill before it does.
 */
function killPoints(points: readonly Point[], steps: readonly JourneyStep[]): Point[] {
  const isLast = (step: JourneyStep): boolean =>
    !step.transaction || steps.findLast(({ transaction }) => transaction === step.transaction) === step;
  const endsTransaction = ({ key }: Point): boolean => steps.some((step) => step.key === key && isLast(step));
  return points.slice(0, -1).filter(endsTransaction);
}

export const sweepCheck: RelayCheck = {
  id: 'relay/sweep',
  level: 'hardening',
  rule: "Whichever statement or send of an event's journey a fault strikes, nothing is lost, invented, or repeated beyond that fault.",
  remedy: 'Read what the relay does when the named step fails. The Rerun line repeats that one point.',
  async run(scenario) {
    const player = new Player(await trackOf(scenario));
    const read = scenario.scope.faults.arm('circumstance', "the reading of the relay's statements", {
      hint: 'Turn off its own TLS in the driver.',
    });
    read.strike(await player.learnIdling());
    read.confirm();
    const journeys = [await player.survey('first', ['writer']), await player.survey('retry', ['writer'])];
    const kills = journeys.flatMap((points) => killPoints(points, player.recorded));

    const applies = (point: Point, fault: SweepFault): boolean => {
      if (fault === 'commit') return false;
      if (fault === 'kill') return kills.includes(point);
      // An append holds no lease, and a send that is cut off or loses its reply just throws.
      return fault === 'pause' ? point.actor === 'relay' : fault === 'error' || point.sql !== undefined;
    };
    const another = async () => trackOf(await scenario.context.another(scenario.scope));
    const only = scenario.context.run.point;
    return player.sweep({ points: journeys.flat(), only, applies, lanes: 1, another });
  },
};
