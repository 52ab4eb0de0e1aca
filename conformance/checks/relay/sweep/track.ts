import { demand } from '../../../harness/check';
import type { Actor, Journey } from '../../../harness/sweep/journey';
import type { Track } from '../../../harness/sweep/player';
import { failedWith } from '../scenario/relay-worker';
import type { Scenario } from '../scenario/scenario';
import { reject } from '../scenario/scripted-broker';
import { proxiedWorker } from '../scripts/connections';
import { awaitLease, awaitRetries, deliverDespiteErrors } from '../scripts/drain';
import { endsUnblocked } from '../scripts/interruptions';

/** A victim makes each journey through the proxy, and a survivor takes over when that one is killed or paused. */
export async function trackOf(scenario: Scenario): Promise<Track> {
  const { briefMs } = scenario.clock.durations;
  const settings = { maxAttempts: 20, inFlightTimeoutMs: 2 * briefMs, retryDelayMs: Math.round(briefMs / 3) };
  scenario.outlastsLease = true;
  const { worker, proxy } = await proxiedWorker(scenario, settings);
  const survivor = await scenario.worker(settings);
  let victim = worker;
  let wasCut = false;
  const as = (role: string): Actor => ({
    role,
    kill: () => victim.kill(),
    pause: () => victim.faults.pause(),
  });

  async function following<T>(journey: Journey, role: string, work: () => Promise<T>) {
    journey.follow(as(role), proxy);
    try {
      return await work();
    } catch (error) {
      if (!victim.killed) throw error;
      return undefined;
    } finally {
      journey.end();
    }
  }

  async function travel(journey: Journey): Promise<void> {
    if (victim.killed) victim = await scenario.worker(settings, { databaseUrl: proxy.url });
    // A cut may have taken the connection that the driver, and not the relay, keeps for appends.
    else if (wasCut && (await victim.tryAppend([scenario.events.next('probe')], 'rollback')) !== undefined)
      await victim.restart({});
    wasCut = journey.cell?.fault === 'cut' || journey.cell?.fault === 'lost-reply';
    victim.minded = true;
    const event = scenario.events.next(journey.name);
    let takeover: Promise<unknown> | undefined;
    journey.names = [event.eventId, event.marker];
    journey.whilePaused = () => {
      takeover = awaitLease(victim)
        .then(() => awaitRetries(scenario, [event]))
        .then(() => survivor.tryPass());
      return endsUnblocked(scenario, Promise.allSettled([takeover]));
    };
    scenario.broker.answer(event, async (sent) => {
      const isOwn = sent.lane === victim.lane;
      const fault = isOwn ? await journey.act(as('relay'), () => sent.result === 'rejected') : undefined;
      if (isOwn) await journey.resumed;
      if (fault === 'error' || (journey.name === 'retry' && sent.nth === 1)) await reject(sent);
    });
    const error = await following(journey, 'writer', () => victim.tryAppend([event]));
    demand(error === undefined || journey.victim, 'append to take valid events', failedWith(error));
    // Where the append gave no answer, the table says whether it committed.
    const committed =
      (error === undefined && !victim.killed) || (await scenario.rows()).of(event) !== undefined;
    victim.settle(committed ? 'commit' : 'rollback');
    const owed = committed ? [event] : [];
    if (!victim.killed)
      await following(journey, 'relay', () => deliverDespiteErrors(victim, owed, 'in the end'));
    await takeover;
    if (victim.killed) await deliverDespiteErrors(survivor, owed, 'in the end');
    const failures = scenario.sendsOf(event).filter(({ result }) => result === 'rejected').length;
    const reports = scenario.transcript.reports.filter((report) => report.event === event).length;
    const expected = `no report for ${event.label} beyond its ${failures} failed sends`;
    demand(reports <= failures, expected, `${reports} reports`);
  }

  return {
    scope: scenario.scope,
    travel,
    idle: (journey) => following(journey, 'relay', () => victim.pass()),
  };
}
