import type { Actor, Journey, Strike } from '../../../harness/sweep/journey';
import { isSend } from '../../../harness/sweep/points';
import { isWrite } from '../../../harness/sweep/schedule';
import { runningMs } from '../../../support/running-time';
import { eventually } from '../../../support/waiting';
import { causedBy, type Hold } from '../destination/gate';
import type { TestEvent } from '../rig/event-source';
import type { RelayInstance } from '../rig/relay-instance';
import type { Rig } from '../rig/rig';
import { SecondWriter } from './second-writer';

/** For a notification or a signal to get to its process. */
const ARRIVAL_MS = 40;
/** A reply that is held for longer may outlast a time-out or a claim. */
const HARMLESS_HOLD_MS = 1_000;

/** Long enough for one poll, and for what follows from it. */
export const restMsOf = ({ parts }: Rig): number =>
  Math.max(400, Math.round(1.25 * parts.settings.relay.pollIntervalMs + 200));

export const relayRoleOf = ({ parts }: Rig): string => (parts.settings.relayServes ? 'application' : 'relay');

/** Those who take the steps of one journey: the instances, and a second writer. */
export class Cast {
  readonly second: SecondWriter;
  readonly actors = new Map<RelayInstance, Actor>();
  private pause?: Promise<unknown>;
  private doomed?: Hold;

  constructor(
    private readonly rig: Rig,
    private readonly journey: Journey,
    private readonly event: TestEvent,
    private readonly leaseMs: number,
  ) {
    this.second = new SecondWriter(rig, event.aggregate);
    for (const instance of rig.instances)
      this.actors.set(instance, {
        role: relayRoleOf(rig),
        kill: () => instance.kill().finally(() => instance.start()),
        pause: () => instance.pause(),
      });
    journey.names = [event.id, event.marker];
    journey.linger = () => rig.watchFor('a mark or a send ahead of its turn');
    journey.whilePaused = (_, strike) =>
      (this.pause = this.outlastLease(strike).then(() => this.awaitDoomedSend()));
    journey.move = async (strike) => {
      const [startedAt, since] = [runningMs(), rig.parts.log.position];
      const done = await this.move(strike);
      if (strike.met && runningMs() - startedAt > HARMLESS_HOLD_MS)
        rig.parts.log.fault('suite', 'has held a step for over a second', { since });
      return done;
    };
  }

  /** A step with no place is aimed at this one. */
  get lead(): Actor | undefined {
    return [...this.actors.values()][0];
  }

  follow(): void {
    for (const [{ proxies }, actor] of this.actors) this.journey.follow(actor, proxies.database);
  }

  private async move(strike: Strike): Promise<boolean> {
    const { rig } = this;
    const { step, actor } = strike;
    const [instance] = [...this.actors].find(([, each]) => each === actor) ?? [];
    if (isWrite(step)) return step.across ? this.writeAcross(strike) : this.write(strike);
    if (step.do === 'expire') await this.outlastLease(strike);
    else if (step.do === 'rival') await this.letRivalLook(instance);
    else if (step.do === 'cut')
      return rig.until(() => (instance?.proxies.database.terminate() ?? 0) > 0, restMsOf(rig));
    else if (step.do === 'stop' && instance?.running) {
      this.journey.meanwhile(instance.stop(rig.recoveryMs).then(() => instance.start()));
      await rig.watchFor('the shutdown to get under way', step.late ? rig.glanceMs : 5 * ARRIVAL_MS);
    } else return false;
    return true;
  }

  /** Holds the first send of the second writer's next event until the schedule has had its effect, and then fails it. */
  private rejectNext(): void {
    const { rig, second, journey } = this;
    const earlier = second.isOpen ? undefined : second.latest;
    const hold: Hold = (this.doomed = rig.parts.gate.hold(
      (offer) =>
        hold.sends.length === 0 &&
        second.latest !== earlier &&
        !!second.latest &&
        causedBy(second.latest)(offer),
    ));
    const release = async (): Promise<void> => {
      // A relay that sends one event at a time gets no further meanwhile.
      await eventually(() => journey.isPlayed, 3 * restMsOf(rig));
      await this.pause;
      await rig.watchFor('what the relay makes of an open send', restMsOf(rig));
      hold.release('reject');
    };
    journey.meanwhile(release());
  }

  private awaitDoomedSend(): Promise<boolean> {
    return eventually(() => this.doomed?.sends.length !== 0, restMsOf(this.rig));
  }

  private async write({ step, met }: Strike): Promise<boolean> {
    const { log, settings } = this.rig.parts;
    if (step.rejected) this.rejectNext();
    const isMade = await this.second.take(step);
    if (step.rejected && !met) await this.awaitDoomedSend();
    if (!met || !isMade) return isMade;
    const { latest } = this.second;
    const hasPassed = (): boolean =>
      (!!latest && log.deliveriesOf(latest) > 0) || (!!step.rejected && this.doomed?.sends.length !== 0);
    // Here the relay is free, and may pass the journey's event by.
    const isFree = met.actor === 'writer' || (isSend(met) && settings.promises.ordering !== 'none');
    const freeMs = step.late ? this.rig.glanceMs : 1.5 * settings.relay.pollIntervalMs + 100;
    // A read that goes on beside the held statement is over by then, too.
    if (isFree || step.ahead) await this.rig.watchFor('an overtaking', freeMs, hasPassed);
    else await this.rig.watchFor('a notification', ARRIVAL_MS);
    return true;
  }

  private async writeAcross({ step, met, position }: Strike): Promise<boolean> {
    const { rig, journey, second } = this;
    const isMade = await second.take({ ...step, do: 'append' });
    const hasRunOrWaits = async (): Promise<boolean> =>
      journey.steps.slice(position).some(({ key }) => key === met?.key) ||
      (await rig.parts.database.waitingConnections()) > 0;
    journey.meanwhile(second.take(step, () => rig.until(hasRunOrWaits)));
    return isMade;
  }

  /** The one that is held does not poll, so the window waits for the others' statements itself. */
  private async letRivalLook(held?: RelayInstance): Promise<void> {
    let hasLooked = false;
    const stops = this.rig.instances
      .filter((instance) => instance !== held)
      .map(({ proxies }) => proxies.database.intercept({ before: (): undefined => void (hasLooked = true) }));
    const { pollIntervalMs } = this.rig.parts.settings.relay;
    const startedAt = runningMs();
    const hasHadTurn = (): boolean => hasLooked && runningMs() - startedAt > 1.5 * pollIntervalMs + 100;
    await this.rig.until(hasHadTurn, restMsOf(this.rig) + HARMLESS_HOLD_MS);
    for (const stop of stops) stop();
  }

  private async outlastLease({ met, step }: Strike): Promise<void> {
    const { rig, event } = this;
    const { log } = rig.parts;
    // The send of a paused sender is stored meanwhile, and a held one is not.
    const enough = log.deliveriesOf(event) + Number(met?.sql === undefined && step.do === 'pause');
    const isTakenOver = (): boolean => log.deliveriesOf(event) > enough;
    if (await rig.watchFor('a claim to run out', this.leaseMs + restMsOf(rig), isTakenOver))
      await rig.watchFor("the successor's marks", restMsOf(rig) / 2);
  }
}
