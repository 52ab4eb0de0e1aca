import { randomUUID } from 'node:crypto';
import { demand } from '../../../harness/check';
import type { Actor, Journey } from '../../../harness/sweep/journey';
import type { Track } from '../../../harness/sweep/player';
import { isWrite, type Step } from '../../../harness/sweep/schedule';
import { eventually } from '../../../support/waiting';
import type { TestEvent } from '../scenario/events';
import { failedWith } from '../scenario/relay-worker';
import type { Scenario } from '../scenario/scenario';
import { reject } from '../scenario/scripted-broker';
import { proxiedWorker } from '../scripts/connections';
import { awaitLease, awaitRetries, deliverDespiteErrors } from '../scripts/drain';
import { endsUnblocked } from '../scripts/interruptions';

/** A victim makes each journey through the proxy. A second worker is its rival, and the other writer. */
export async function trackOf(scenario: Scenario): Promise<Track> {
  const { briefMs } = scenario.clock.durations;
  const settings = { maxAttempts: 20, inFlightTimeoutMs: 2 * briefMs, retryDelayMs: Math.round(briefMs / 3) };
  scenario.outlastsLease = true;
  const { worker, proxy } = await proxiedWorker(scenario, settings);
  const second = await scenario.worker(settings);
  let victim = worker;
  let wasCut = false;
  const as = (role: string): Actor => ({
    role,
    kill: () => victim.kill(),
    pause: () => victim.faults.pause(),
  });
  const revive = async (): Promise<void> => {
    if (victim.killed) victim = await scenario.worker(settings, { databaseUrl: proxy.url });
    victim.minded = true;
  };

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
    const { journey: name, steps } = journey.schedule;
    // A cut may have taken the connection that the driver, and not the relay, keeps for appends.
    if (
      !victim.killed &&
      wasCut &&
      (await victim.tryAppend([scenario.events.next('probe')], 'rollback')) !== undefined
    )
      await victim.restart({});
    await revive();
    wasCut = steps.some((step) => step.do === 'cut' || step.do === 'lost-reply');
    const owed: TestEvent[] = [];
    const aggregateId = randomUUID();

    // The second worker takes one request at a time, and one of them may be waiting for the victim's lock.
    let turn: Promise<unknown> = Promise.resolve();
    const inTurn = (work: () => Promise<unknown>): Promise<boolean> =>
      endsUnblocked(scenario, Promise.allSettled([(turn = turn.then(work))])).then(() => true);
    let open: TestEvent | undefined;
    const write = async ({ do: action, sameAggregate }: Step): Promise<void> => {
      if (!open)
        await second.append(
          [(open = scenario.events.next('beside', sameAggregate ? { aggregateId } : {}))],
          'open',
        );
      if (action !== 'commit' && action !== 'rollback') return;
      const ended = open;
      open = undefined;
      await second.finish(action);
      if (action === 'commit') owed.push(ended);
    };
    journey.move = async ({ step }) =>
      isWrite(step) ? inTurn(() => write(step)) : step.do === 'rival' && inTurn(() => second.tryPass());
    journey.whilePaused = () =>
      inTurn(async () => {
        await awaitLease(victim);
        await awaitRetries(scenario, owed);
        await second.tryPass();
      });
    const endWrite = async (): Promise<void> => {
      await (turn = turn.then(() => open && write({ do: 'commit' })));
    };

    await journey.open();
    if (name === 'idle') await following(journey, 'relay', () => victim.tryPass());
    else {
      const event = scenario.events.next('journey', { aggregateId });
      journey.names = [event.eventId, event.marker];
      scenario.broker.answer(event, async (sent) => {
        if (sent.lane !== victim.lane) return;
        const step = await journey.act(as('relay'), () => sent.result === 'rejected');
        await eventually(() => !journey.isBusy, Infinity);
        if (step?.do === 'error' || step?.do === 'kill') await reject(sent);
      });
      const appended = following(journey, 'writer', () => victim.tryAppend([event]));
      journey.barred = open !== undefined && !(await endsUnblocked(scenario, Promise.allSettled([appended])));
      if (journey.barred) await endWrite();
      const error = await appended;
      demand(
        error === undefined || journey.strikes.length > 0,
        'append to take valid events',
        failedWith(error),
      );
      // Where the append gave no answer, the table says whether it committed.
      const committed =
        (error === undefined && !victim.killed) || (await scenario.rows()).of(event) !== undefined;
      victim.settle(committed ? 'commit' : 'rollback');
      if (committed) owed.push(event);
      // A relay may hold an event back behind an open transaction, so only one pass is asked of it.
      if (open) await following(journey, 'relay', () => victim.tryPass());
      journey.barred ||= open !== undefined;
    }
    await endWrite();
    const deliver = (): Promise<void> => deliverDespiteErrors(victim, owed, 'in the end');
    for (let seen = -1; seen < owed.length || (victim.killed && owed.length > 0);) {
      seen = owed.length;
      // What a new process does is of interest only while there is a step to take or to record.
      if (victim.killed && !journey.isRecording && journey.isPlayed) {
        await turn;
        await deliverDespiteErrors(second, owed, 'in the end');
        break;
      }
      await revive();
      if (owed.length > 0) await following(journey, 'relay', deliver);
      await journey.finished();
      await turn;
    }
    for (const event of owed) {
      const failures = scenario.sendsOf(event).filter(({ result }) => result === 'rejected').length;
      const reports = scenario.transcript.reports.filter((report) => report.event === event).length;
      const expected = `no report for ${event.label} beyond its ${failures} failed sends`;
      demand(reports <= failures, expected, `${reports} reports`);
    }
  }

  return { scope: scenario.scope, travel };
}
