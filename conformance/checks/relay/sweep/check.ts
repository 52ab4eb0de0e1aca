import { DriverFault } from '../../../driver/driver-fault';
import { sweep, type Cell } from '../../../harness/sweep/grid';
import { Journey, type JourneyStep } from '../../../harness/sweep/journey';
import { pointsOf, type JourneyName, type Point, type SweepFault } from '../../../harness/sweep/points';
import type { RelayCheck, Scenario } from '../scenario/scenario';
import { proxiedWorker } from '../scripts/connections';
import { Replay, type Cast } from './replay';

async function assemble(scenario: Scenario): Promise<Cast> {
  const { briefMs } = scenario.clock.durations;
  const settings = { maxAttempts: 20, inFlightTimeoutMs: 2 * briefMs, retryDelayMs: Math.round(briefMs / 3) };
  scenario.outlastsLease = true;
  const { worker: victim, proxy } = await proxiedWorker(scenario, settings);
  const survivor = await scenario.worker(settings);
  const idling = new Journey([]);
  idling.follow('relay', proxy);
  await victim.pass();
  idling.end();
  const read = scenario.scope.faults.arm('circumstance', "the reading of the relay's statements", {
    hint: 'Turn off its own TLS in the driver.',
  });
  read.strike(idling.steps.length);
  read.confirm();
  const idle = new Set(idling.steps.flatMap(({ key, landmark }) => (landmark ? key : [])));
  return { scenario, proxy, victim, survivor, idle };
}

/**
 * A new process is dear, so a kill is tried only where it leaves a state of its own: after a send, and after a
 * transaction that is not the journey's last. One inside a transaction leaves what the kill before it does.
 */
function killPoints(points: readonly Point[], steps: readonly JourneyStep[]): Point[] {
  const endsTransaction = ({ key }: Point): boolean =>
    steps.some(
      (step) =>
        step.key === key &&
        (!step.transaction || steps.findLast(({ transaction }) => transaction === step.transaction) === step),
    );
  return points.slice(0, -1).filter(endsTransaction);
}

export const sweepCheck: RelayCheck = {
  id: 'relay/sweep',
  level: 'hardening',
  rule: "Whichever statement or send of an event's journey a fault strikes, nothing is lost, invented, or repeated beyond that fault.",
  remedy: 'Read what the relay does when the named step fails. The Rerun line repeats that one point.',
  async run(scenario) {
    const { scope } = scenario;
    let cast = await assemble(scenario);
    const record = async (name: JourneyName): Promise<JourneyStep[][]> => [
      await new Replay(cast, name).play(),
      await new Replay(cast, name).play(),
    ];
    const points: Point[] = [];
    const kills: Point[] = [];
    for (const name of ['first', 'retry'] as const) {
      const recordings = await record(name);
      const own = pointsOf(name, recordings, ['writer']);
      points.push(...own);
      kills.push(...killPoints(own, recordings.flat()));
    }

    const applies = (point: Point, fault: SweepFault): boolean => {
      if (fault === 'kill') return kills.includes(point);
      // An append holds no lease, and a send that is cut off or loses its reply just throws.
      return fault === 'pause' ? point.actor === 'relay' : fault === 'error' || point.sql !== undefined;
    };
    let failed = false;
    let stale = false;
    const replay = async (cell: Cell): Promise<void> => {
      const { victim, proxy } = cast;
      if (victim.killed)
        cast = { ...cast, victim: await scenario.worker(victim.settings, { databaseUrl: proxy.url }) };
      // A cut may have taken the connection that the driver, and not the relay, keeps for appends.
      else if (stale && (await victim.tryAppend([scenario.events.next('probe')], 'rollback')) !== undefined)
        await victim.restart({});
      stale = cell.fault === 'cut' || cell.fault === 'lost-reply';
      cast.victim.minded = true;
      // The timeline is that of the first cell to fail.
      const start = failed ? scope.timeline.length : (scope.timeline.length = 0);
      try {
        await new Replay(cast, cell.point.journey, cell).play();
      } catch (error) {
        if (error instanceof DriverFault) await cast.victim.abandon();
        failed = true;
        throw error;
      } finally {
        if (start > 0) scope.timeline.length = start;
      }
    };
    return sweep(scope, { points, only: scenario.stage.point, applies, lanes: [replay] });
  },
};
