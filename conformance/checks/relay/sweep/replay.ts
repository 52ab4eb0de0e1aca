import type { PostgresProxy } from '../../../faults/postgres/postgres-proxy';
import { demand } from '../../../harness/check';
import type { Cell } from '../../../harness/sweep/grid';
import { Journey, type JourneyStep } from '../../../harness/sweep/journey';
import type { JourneyName } from '../../../harness/sweep/points';
import { harmJudges } from '../judges/harm';
import { judge } from '../judges/judge';
import { ownPayload } from '../judges/sends';
import type { TestEvent } from '../scenario/events';
import { failedWith, type RelayWorker } from '../scenario/relay-worker';
import type { Scenario } from '../scenario/scenario';
import { reject } from '../scenario/scripted-broker';
import { deliverDespiteErrors } from '../scripts/connections';
import { awaitLease, awaitRetries } from '../scripts/drain';
import { endsUnblocked } from '../scripts/interruptions';

export interface Cast {
  readonly scenario: Scenario;
  readonly proxy: PostgresProxy;
  /** Makes the journey, through the proxy. */
  readonly victim: RelayWorker;
  /** Takes over from a victim that is killed or paused. */
  readonly survivor: RelayWorker;
  /** The keys of the steps that meet rows in an idle pass. */
  readonly idle: ReadonlySet<string>;
}

/** One event's journey, with at most one fault on the way. */
export class Replay {
  private readonly event: TestEvent;
  private readonly journey: Journey;
  /** Whether the fault has had its effect. */
  private effect = (): boolean => false;
  /** What the survivor does during a pause, which may outlast it. */
  private unwatch?: () => void;
  private takeover?: Promise<unknown>;

  constructor(
    private readonly cast: Cast,
    private readonly name: JourneyName,
    private readonly cell?: Cell,
  ) {
    this.event = cast.scenario.events.next(name);
    const ambush = cell && { ...cell, spring: () => this.spring(cell) };
    this.journey = new Journey([this.event.eventId, this.event.marker], cast.idle, ambush);
  }

  async play(): Promise<JourneyStep[]> {
    const { scenario, victim, survivor } = this.cast;
    const { event, journey } = this;
    scenario.broker.answer(event, async (sent) => {
      const fault = sent.lane === victim.lane ? await journey.send('relay') : undefined;
      if (fault === 'error') this.effect = () => sent.result === 'rejected';
      if (fault === 'error' || (this.name === 'retry' && sent.nth === 1)) await reject(sent);
    });
    const error = await this.following('writer', () => victim.tryAppend([event]));
    demand(error === undefined || journey.sprung, 'append to take valid events', failedWith(error));
    // Where the append gave no answer, the table says whether it committed.
    const committed =
      (error === undefined && !victim.killed) || (await scenario.rows()).of(event) !== undefined;
    scenario.transcript.fates.set(event, committed ? 'committed' : 'rolled back');

    const finish = (worker: RelayWorker): Promise<void> =>
      deliverDespiteErrors(scenario, worker, committed ? [event] : [], 'in the end');
    if (!victim.killed) await this.following('relay', () => finish(victim));
    if (victim.killed) await finish(survivor);
    await this.judge();
    return journey.steps;
  }

  /** Puts the effect in the ledger as soon as it shows, so that a duplicate after it is accounted for. */
  private noteEffect(): void {
    if (this.cell && !this.cell.armed.struck && this.effect()) this.cell.armed.strike();
  }

  private async following<T>(actor: string, work: () => Promise<T>): Promise<T | undefined> {
    const { proxy, victim } = this.cast;
    this.journey.follow(actor, proxy);
    try {
      return await work();
    } catch (error) {
      if (!victim.killed) throw error;
      return undefined;
    } finally {
      this.journey.end();
      this.unwatch?.();
      this.noteEffect();
      await this.takeover;
    }
  }

  private async spring({ point, fault, armed }: Cell): Promise<void> {
    const { scenario, proxy, victim } = this.cast;
    scenario.fault(`${fault} at ${point.id}`);
    if (fault === 'kill') {
      await victim.kill();
      armed.strike(Number(victim.driver.process.ending !== undefined));
    } else if (fault === 'pause') {
      await this.pause();
      armed.strike();
    } else {
      const links = proxy.sessions.map(({ link }) => link);
      let failed = false;
      // The next request or reply on any connection comes after the effect.
      this.unwatch = proxy.intercept({
        before: () => {
          this.noteEffect();
          return undefined;
        },
        after: (_trip, reply) => {
          failed ||= reply.failed;
          this.noteEffect();
          return undefined;
        },
      });
      this.effect = () => (fault === 'error' ? failed : links.some(({ client }) => client.destroyed));
    }
  }

  private async pause(): Promise<void> {
    const { scenario, victim, survivor } = this.cast;
    victim.driver.process.signal('SIGSTOP');
    const takeOver = async (): Promise<void> => {
      await awaitLease(scenario, victim);
      await awaitRetries(scenario, [this.event]);
      await survivor.tryPass();
    };
    this.takeover = takeOver();
    // Its error is thrown once the victim's own step is over.
    await endsUnblocked(scenario, Promise.allSettled([this.takeover]));
    victim.driver.process.signal('SIGCONT');
  }

  private async judge(): Promise<void> {
    const { scenario } = this.cast;
    const { event } = this;
    const sends = scenario.sendsOf(event);
    const fates = new Map([...scenario.transcript.fates].filter(([each]) => each === event));
    judge(
      { transcript: { ...scenario.transcript, sends, fates } },
      ...harmJudges(await scenario.rows()),
      ownPayload,
    );
    const failures = sends.filter(({ result }) => result === 'rejected').length;
    const reports = scenario.transcript.reports.filter((report) => report.event === event).length;
    demand(
      reports <= failures,
      `no report for ${event.label} beyond its ${failures} failed sends`,
      `${reports} reports`,
    );
  }
}
